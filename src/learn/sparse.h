#pragma once

#include <cstdint>
#include <vector>

#include "base/archive.h"
#include "base/matrix.h"

namespace chainsift {

// Compressed sparse rows. Row r's entries are [starts[r], starts[r + 1]), in rising column order.
struct SparseMatrix {
  size_t cols = 0;
  std::vector<uint64_t> starts{0};
  std::vector<uint32_t> columns;
  std::vector<float> values;

  size_t rows() const { return starts.size() - 1; }

  // To build one: add a row's entries, end the row, and so on.
  void add(uint32_t column, float value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(columns.size()); }

  // Whether the arrays fit together as described, with finite values.
  bool is_valid() const;
  void save(Writer& writer) const;
  static SparseMatrix load(Reader& reader);

  bool operator==(const SparseMatrix&) const = default;
};

SparseMatrix to_sparse(const Matrix& matrix);
Matrix to_dense(const SparseMatrix& matrix);
SparseMatrix transposed(const SparseMatrix& matrix);

// Whether so few of the cells are in use that visiting only those is the faster way.
constexpr bool is_mostly_zero(size_t entries, size_t cells) { return entries * 16 < cells; }

// a * b, on all threads. A row's result does not depend on the rows around it.
Matrix multiply(const SparseMatrix& a, const Matrix& b);
// product = a * b + keep * product, in the memory that it has.
void multiply(const SparseMatrix& a, const Matrix& b, Matrix& product, float keep = 0);

}  // namespace chainsift
