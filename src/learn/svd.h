#pragma once

#include <cstdint>
#include <vector>

#include "base/matrix.h"
#include "learn/sparse.h"

namespace chainsift {

// The features of a matrix's rows, U_k S_k, are multiply(matrix, vectors).
struct Svd {
  std::vector<float> values;  // Largest first.
  Matrix vectors;             // V_k: a row for each of the matrix's columns, a column a value.
};

// The `rank` largest singular values and their right vectors, by randomised subspace iteration.
// Past the matrix's own rank, values and vectors are zero. The same on any number of threads.
Svd truncated_svd(const SparseMatrix& matrix, size_t rank, uint64_t seed);

}  // namespace chainsift
