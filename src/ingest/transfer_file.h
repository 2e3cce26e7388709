#pragma once

#include <deque>
#include <functional>

#include "ingest/harvest.h"
#include "ingest/layout.h"
#include "ingest/read_ledger.h"

namespace chainsift {

// What all the files of one run share.
struct ReadContext {
  const ReadSettings& settings;
  const ColumnChoices& choices;
  std::string chain;                  // --chain, in its one spelling.
  std::function<Harvest&()> harvest;  // The calling thread's.
};

struct TransferFile {
  std::string path;
  uint32_t table = 0;
  std::deque<Source> sources;
  Remarks remarks;
  std::vector<std::string> notes;
};

// What reads the rows of a table into the context's harvest; null for a header of no known format.
std::unique_ptr<TableSink> open_transfer_table(const Header& header, const std::string& name,
                                               TransferFile& file, const ReadContext& context);

// Throws Unrecognised, having read nothing, for a file of no known format.
void read_transfer_file(TransferFile& file, const ReadContext& context);

}  // namespace chainsift
