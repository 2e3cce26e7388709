#pragma once

#include "detect/model.h"

namespace chainsift {

// The Ethereum model that is part of the program. docs/model-card.md describes it.
Model builtin_model();

// Whether the ledger is of Ethereum, or names no chain and has EVM addresses.
bool may_be_ethereum(const Ledger& ledger);

// Says what the user of its scores should know.
void note_use_of_builtin(const Ledger& ledger);

}  // namespace chainsift
