#pragma once

#include <vector>

#include "ledger/graph.h"
#include "ledger/ledger.h"

namespace chainsift {

// The order of a history, which knows nothing of blocks.
bool precedes(const Ledger& ledger, const Event& a, const Event& b);

// The places in an account's history of the events that move money, with blocks settling what times
// leave open. Empty where blocks have nothing to add. The graph is that of the asset.
std::vector<uint32_t> block_order(const Ledger& ledger, const Graph& graph, AssetId asset,
                                  AccountId account);

}  // namespace chainsift
