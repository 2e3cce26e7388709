#pragma once

#include "detect/scoring.h"
#include "output/table.h"

namespace chainsift {

// Writes verdicts as the rows of a score file. Labels, even if none matches, add the columns about
// listed accounts. `absent` are addresses that were asked about but are not in the ledger.
void write_scores(TableWriter& writer, const Workspace& workspace,
                  std::span<const Verdict> verdicts, const Labels* labels,
                  std::span<const std::string> absent = {});

}  // namespace chainsift
