#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "learn/sparse.h"

namespace chainsift {

// Graph features repeat a great deal: all who dealt only with one hub look the same.
struct DistinctRows {
  std::vector<uint32_t> firsts;  // The first row of each group of equal rows.
  std::vector<uint32_t> groups;  // Each row's place in `firsts`.
};

DistinctRows distinct_rows(const Matrix& rows);

// Fixed rows, laid out for measuring how far other rows are from all of them.
class Points {
 public:
  explicit Points(SparseMatrix rows);

  const SparseMatrix& rows() const { return rows_; }
  size_t size() const { return rows_.rows(); }

  // Calls visit(i, squared distances from row chosen[i] to each point), on all threads.
  using Visit = std::function<void(size_t, std::span<const float>)>;
  void measure(const Matrix& queries, std::span<const uint32_t> chosen, const Visit& visit) const;

  // summary(squared distances) for every row, worked out once for equal rows.
  std::vector<float> summarise(const Matrix& queries,
                               const std::function<float(std::span<const float>)>& summary) const;

 private:
  void measure_sparse(std::span<const float> query, std::span<float> distances) const;

  SparseMatrix rows_;
  Matrix panels_;  // Dense points: a row holds a few points, feature by feature.
  SparseMatrix by_column_;
  std::vector<double> squares_;
};

// The `count` smallest distances' indices, and all that tie with the last of them, nearest first.
std::vector<uint32_t> nearest(std::span<const float> distances, size_t count);

// The sum of weight * (exp(-gamma * distance) - 1), which keeps its digits when gamma is small.
double radial_sum(std::span<const float> distances, std::span<const float> weights, float gamma);

}  // namespace chainsift
