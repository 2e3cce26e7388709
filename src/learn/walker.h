#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "learn/sparse.h"

namespace chainsift {

// Node2Vec's second-order walks. A link's weight is divided by p when it leads straight back, and
// by q when it leads to a node that the previous one has no link to. Steps are drawn by rejection,
// so one costs the logarithm of a hub's degree and nothing is stored for pairs of links.
class Walker {
 public:
  Walker(const SparseMatrix& graph, double p, double q);

  // Fills `nodes` with a walk of up to `length` nodes. It ends early at a node without links.
  void walk(uint32_t start, size_t length, Random& random, std::vector<uint32_t>& nodes) const;

 private:
  uint32_t draw_link(uint32_t from, Random& random) const;
  uint32_t step(uint32_t previous, uint32_t here, Random& random) const;

  const SparseMatrix& graph_;
  std::vector<double> running_weights_;  // Within each row. Empty when all weights are equal.
  double back_;
  double away_;
};

}  // namespace chainsift
