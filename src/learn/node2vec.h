#pragma once

#include <cstdint>

#include "base/matrix.h"
#include "base/options.h"
#include "learn/sparse.h"

namespace chainsift {

struct Node2VecSettings {
  int size = 8;
  int walks = 10;
  int walk_length = 20;
  int window = 4;
  int negatives = 5;
  double p = 0.25;
  double q = 0.4;

  Options options();
};

// Grover and Leskovec's embedding: a row for each node of a square matrix of positive link weights,
// zero for nodes without links. It means nothing outside this graph and seed.
Matrix node2vec(const SparseMatrix& graph, const Node2VecSettings& settings, uint64_t seed);

}  // namespace chainsift
