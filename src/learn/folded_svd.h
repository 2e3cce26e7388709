#pragma once

#include "learn/svd.h"

namespace chainsift {

// truncated_svd of a graph's symmetric matrix, whose entries are positive and off the diagonal.
// Nodes that hang on one same neighbour are folded into one. That changes no singular value, and
// most accounts of a ledger are such nodes.
Svd folded_svd(const SparseMatrix& graph, size_t rank, uint64_t seed);

}  // namespace chainsift
