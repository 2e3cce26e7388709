#pragma once

#include "cli/common.h"
#include "cli/model_choice.h"
#include "ingest/read_labels.h"

namespace chainsift {

// What explain, trace and serve have in common.

Option address_positional(std::string& address);
// Throws Error for an address that the ledger lacks, and tells its label if it has one.
AccountId find_account(const Ledger& ledger, const std::string& address, const Labels& labels);
// There may be no paths.
LabelsAndServices read_any_labels(const std::vector<std::string>& paths);
// Says how many of each matched.
void note_matches(const LabelsAndServices& given, const Ledger& ledger);

// What a result is made from, so that it can be made again: the version, the time, and each file
// with its size and checksum.
Flags record_of_inputs(const Input& input, const Ledger& ledger,
                       const std::vector<std::string>& label_paths);
Flags record_of_model(const ModelChoice& choice, const std::optional<Model>& model);

}  // namespace chainsift
