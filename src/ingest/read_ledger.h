#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/options.h"
#include "ingest/files/memory_table.h"
#include "ledger/ledger.h"

namespace chainsift {

// All are empty by default: they settle only what a file leaves open.
struct ReadSettings {
  std::vector<std::string> columns;  // "from=Payer"
  std::string unit;
  std::string date_format;
  std::string decimal_mark;
  std::string chain;
  std::string token;
  bool keep_repeats = false;
  MemoryTables tables;

  Options options();
};

struct FormatReport {
  uint64_t files = 0;
  uint64_t rows = 0;
  std::string columns;  // What was read from which column, in its first file.
};

// What was read, and what was left out and why.
// rows + extra_rows = the ledger's transfers + all that was skipped.
struct ReadReport {
  uint64_t files = 0;
  uint64_t rows = 0;
  int64_t extra_rows =
      0;  // A Bitcoin transaction is a row, but has many outputs; a receipt has logs.
  std::map<std::string, uint64_t> skipped;  // Rows by reason.
  std::map<std::string, FormatReport> formats;
  std::vector<std::string> notes;
};

struct LoadedLedger {
  Ledger ledger;
  ReadReport report;
};

// Reads files, folders, stores and "-" (standard input) into one ledger, which extends `held`.
LoadedLedger read_ledger(const std::vector<std::string>& inputs, const ReadSettings& settings = {},
                         Ledger held = {});

// What a subject lacks and which export would supply it; empty for Gap::kNone.
std::string_view gap_advice(Gap gap);

}  // namespace chainsift
