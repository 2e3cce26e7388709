#pragma once

#include "base/random.h"
#include "ledger/graph.h"
#include "ledger/ledger.h"

namespace chainsift {

// The transfers among the first `size` accounts that a random walk meets, ignoring direction and
// repeats. A walk that has long met no one new starts again at a random account.
Ledger walk_subgraph(const Ledger& ledger, const Graph& graph, size_t size, Random& random);

}  // namespace chainsift
