#pragma once

#include "ledger/ledger.h"

namespace chainsift {

// What two sets of exports of one account cover and lack together.
Subject joined(const Subject& earlier, const Subject& later);

// Gives the subjects that have no other gap the one that the ledger's transfers show, if any:
// Gap::kNoTransactions or Gap::kOverspent.
void find_missing_funds(const Ledger& ledger, std::span<Subject> subjects);

}  // namespace chainsift
