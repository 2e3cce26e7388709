#pragma once

#include <string>
#include <vector>

#include "ledger/transfer.h"

namespace chainsift {

class Ledger;

struct Label {
  std::string address;  // Canonical.
  bool abnormal = true;
  std::string category;  // "phishing", "sanctions", "exchange"; may be empty.
  std::string source;
  std::string group;  // The cell of the column that evaluation splits by, when one was asked for.
};

// One label for each address.
using Labels = std::vector<Label>;

struct LabelledAccount {
  AccountId account;
  const Label* label;
};

// The labels whose accounts are in the ledger, in order of account.
std::vector<LabelledAccount> match_labels(const Labels& labels, const Ledger& ledger);

}  // namespace chainsift
