#pragma once

#include "ingest/read_labels.h"
#include "investigate/known.h"
#include "jobs/input.h"
#include "jobs/model_choice.h"

namespace chainsift {

// What explain, trace and serve have in common.

// Throws Error for an address that the ledger lacks, and tells its label if it has one.
AccountId find_account(const Ledger& ledger, const std::string& address, const Labels& labels);
// There may be no paths.
LabelsAndServices read_any_labels(const std::vector<std::string>& paths,
                                  const MemoryTables& tables = {});
// Says how many of each matched.
void note_matches(const LabelsAndServices& given, const Ledger& ledger);

// The ledger and the labels, read in order to look into one account.
struct Case {
  Case(const Job& job, const std::string& address);

  Ledger ledger;
  AccountId account;
  std::optional<KnownAccounts> known;  // Always there.
};

// What a result is made from, so that it can be made again: the version, the time, and each file
// with its size and checksum.
Flags record_of_inputs(const Input& input, const Ledger& ledger,
                       const std::vector<std::string>& label_paths);
// The same, put off until a report needs it, since the checksums take time.
std::function<Flags()> record_later(Job job, const Ledger& ledger, Flags more);
Flags record_of_model(const ModelChoice& choice, const std::optional<Model>& model);

}  // namespace chainsift
