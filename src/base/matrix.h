#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace chainsift {

// A dense row-major table of floats, zero at first.
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t cols) : rows_(rows), cols_(cols), values_(rows * cols) {}

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  float* data() { return values_.data(); }
  const float* data() const { return values_.data(); }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }
  std::span<float> row(size_t r) { return {data() + r * cols_, cols_}; }
  std::span<const float> row(size_t r) const { return {data() + r * cols_, cols_}; }
  float& operator()(size_t r, size_t c) { return values_[r * cols_ + c]; }
  float operator()(size_t r, size_t c) const { return values_[r * cols_ + c]; }

  // Keeps the memory, and the leading rows when the width stays.
  void resize(size_t rows, size_t cols) {
    rows_ = rows;
    cols_ = cols;
    values_.resize(rows * cols);
  }

  // Keeps the memory, and sets every value to zero.
  void reset(size_t rows, size_t cols) {
    values_.clear();
    resize(rows, cols);
  }

  bool operator==(const Matrix&) const = default;

 private:
  size_t rows_ = 0;
  size_t cols_ = 0;
  std::vector<float> values_;
};

Matrix take_rows(const Matrix& matrix, std::span<const uint32_t> rows);
Matrix join_columns(std::span<const Matrix> parts);
void transpose(const Matrix& matrix, Matrix& transposed);

}  // namespace chainsift
