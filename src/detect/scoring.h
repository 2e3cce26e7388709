#pragma once

#include <string_view>

#include "detect/protections.h"
#include "ledger/labels.h"

namespace chainsift {

enum class Status : uint8_t { kScored, kListed, kCleared, kPartialHistory, kTooLittleHistory };
std::string_view status_name(Status status);

struct Verdict {
  AccountId account;
  float score;  // NaN when the model has nothing to go on.
  bool flagged;
  Status status;
  Shield shield = Shield::kNone;
};

Verdict verdict_of_label(AccountId account, const Label& label);

// Null for an account that has none. `labelled` is in order of account.
const Label* find_label(std::span<const LabelledAccount> labelled, AccountId account);

// The accounts to score when none are named: the subjects of exports and every listed account, or
// all accounts where the ledger has no subjects.
std::vector<AccountId> default_accounts(const Ledger& ledger,
                                        std::span<const LabelledAccount> labelled);

// Riskiest first. The user's labels overrule the model, and with no model they are all there is.
// A model that remembers an account as normal clears it.
std::vector<Verdict> score_accounts(const Model* model, Workspace& workspace,
                                    std::span<const AccountId> accounts,
                                    std::span<const LabelledAccount> labelled);

}  // namespace chainsift
