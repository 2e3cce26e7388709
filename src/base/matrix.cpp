#include "base/matrix.h"

#include <algorithm>

#include "base/parallel.h"

namespace chainsift {

Matrix take_rows(const Matrix& matrix, std::span<const uint32_t> rows) {
  Matrix taken(rows.size(), matrix.cols());
  for (size_t r = 0; r < rows.size(); ++r) {
    std::ranges::copy(matrix.row(rows[r]), taken.row(r).begin());
  }
  return taken;
}

Matrix join_columns(std::span<const Matrix> parts) {
  size_t cols = 0;
  for (const Matrix& part : parts) cols += part.cols();
  Matrix joined(parts.empty() ? 0 : parts.front().rows(), cols);
  parallel_for(joined.rows(), 1024, [&](size_t begin, size_t end) {
    float* next = joined.row(begin).data();
    for (size_t r = begin; r < end; ++r) {
      for (const Matrix& part : parts) next = std::ranges::copy(part.row(r), next).out;
    }
  });
  return joined;
}

void transpose(const Matrix& matrix, Matrix& transposed) {
  transposed.resize(matrix.cols(), matrix.rows());
  // A band of rows stays in the cache while each of its columns is written in one run.
  constexpr size_t kBand = 32;
  for (size_t first = 0; first < matrix.rows(); first += kBand) {
    const size_t end = std::min(first + kBand, matrix.rows());
    for (size_t c = 0; c < matrix.cols(); ++c) {
      for (size_t r = first; r < end; ++r) transposed(c, r) = matrix(r, c);
    }
  }
}

}  // namespace chainsift
