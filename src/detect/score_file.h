#pragma once

#include <unordered_map>

#include "detect/scoring.h"
#include "output/table.h"

namespace chainsift {

// The top three reasons, as one text, of the first `count` verdicts that the model flagged.
using ReasonTexts = std::unordered_map<AccountId, std::string>;
ReasonTexts reasons_for_flags(const Model& model, Workspace& workspace,
                              std::span<const Verdict> verdicts, size_t count);

// Writes verdicts as the rows of a score file. Labels, even if none matches, add the columns about
// listed accounts. `absent` are addresses that were asked about but are not in the ledger.
// Returns how many of those are listed.
size_t write_scores(TableWriter& writer, const Workspace& workspace,
                    std::span<const Verdict> verdicts, const ReasonTexts& reasons,
                    const Labels* labels, std::span<const std::string> absent = {});

}  // namespace chainsift
