#pragma once

#include "ledger/graph.h"
#include "nn/training.h"

namespace chainsift {

// Stands in for all n x n pairs of HNND's equation 10: the weighted sum of the examples' squared
// errors is an unbiased estimate of that loss.
struct LinkSample {
  std::vector<AccountId> accounts;    // Each once.
  std::vector<LinkExample> examples;  // Their ends are positions in `accounts`.
};

// `count` links, and as many pairs that are not linked.
LinkSample sample_links(const Graph& graph, size_t count, Random& random);

}  // namespace chainsift
