#pragma once

#include "ledger/graph.h"

namespace chainsift {

// Transfers between two of an account's neighbours, which are `ring`.
uint64_t transfers_among_neighbours(const Graph& graph, std::span<const Neighbour> ring);

}  // namespace chainsift
