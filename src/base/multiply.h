#pragma once

#include <cstddef>

#include "base/matrix.h"

namespace chainsift {

// The left factor of a product: some rows of a matrix, or their transpose, without a copy.
struct Factor {
  const float* data;
  size_t rows;
  size_t cols;
  size_t row_stride;
  size_t col_stride;

  Factor transposed() const { return {data, cols, rows, col_stride, row_stride}; }
};

inline Factor factor(const Matrix& matrix, size_t begin, size_t end) {
  return {matrix.data() + begin * matrix.cols(), end - begin, matrix.cols(), matrix.cols(), 1};
}
inline Factor factor(const Matrix& matrix) { return factor(matrix, 0, matrix.rows()); }

// c += a * b on one thread, where b (a.cols x width) and c (a.rows x width) are dense rows.
// A row's result does not depend on the rows around it, so an account scores the same alone as in
// a batch. Eigen does not promise that, and cannot pick its instruction set at run time.
void multiply_add(const Factor& a, const float* b, size_t width, float* c);

// a * b, on all threads.
Matrix multiply(const Matrix& a, const Matrix& b);

}  // namespace chainsift
