#pragma once

#include "ledger/ledger.h"

namespace chainsift {

// Adds, as one segment, the transfers of `more` that the ledger does not hold, and its subjects.
// Returns how many it held already. The cost follows the size of `more`. With `keep_unhashed`,
// transfers that have no transaction hash are never taken for repeats.
size_t extend(Ledger& ledger, Ledger more, bool keep_unhashed = false);

}  // namespace chainsift
