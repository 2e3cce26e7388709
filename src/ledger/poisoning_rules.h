#pragma once

#include "ledger/ledger_index.h"

namespace chainsift {

// Nothing, or dust that was received.
bool is_trifle(double amount, AssetId asset, bool sent);

// The poisoning aimed at one account, in order of row. Its cost follows the account's history.
std::vector<Poisoning> poisoning_of(const LedgerIndex& ledger, AccountId target);

}  // namespace chainsift
