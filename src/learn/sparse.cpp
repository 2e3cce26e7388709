#include "learn/sparse.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/sparse.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void sparse_product_kernel(const SparseMatrix& a, size_t begin, size_t end, const Matrix& b,
                           Matrix& product, float keep) {
  // A hub's row is summed in runs: their rows of b stay in cache, and rounding does not pile up.
  constexpr size_t kRun = 64;
  constexpr size_t kAhead = 12;
  const hn::ScalableTag<float> d;
  const size_t width = b.cols();
  const uint32_t* columns = a.columns.data();
  const float* values = a.values.data();
  const float* right = b.data();
  size_t fetched = a.starts[begin];
  for (size_t r = begin; r < end; ++r) {
    float* out = product.row(r).data();
    size_t first = a.starts[r];
    do {
      const size_t last = std::min<size_t>(first + kRun, a.starts[r + 1]);
      for (; fetched < std::min<size_t>(last + kAhead, a.starts[end]); ++fetched) {
        for (size_t c = 0; c < width; c += 16) hwy::Prefetch(right + columns[fetched] * width + c);
      }
      const float kept = first > a.starts[r] ? 1 : keep;
      for (size_t c = 0; c < width; c += hn::Lanes(d)) {
        auto sum = hn::Zero(d);
        for (size_t i = first; i < last; ++i) {
          const auto row = hn::LoadN(d, right + columns[i] * width + c, width - c);
          sum = hn::MulAdd(hn::Set(d, values[i]), row, sum);
        }
        if (kept != 0) sum = hn::MulAdd(hn::Set(d, kept), hn::LoadN(d, out + c, width - c), sum);
        hn::StoreN(sum, d, out + c, width - c);
      }
      first = last;
    } while (first < a.starts[r + 1]);
  }
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(sparse_product_kernel);

bool SparseMatrix::is_valid() const {
  if (starts.empty() || starts.front() != 0 || starts.back() != columns.size() ||
      values.size() != columns.size() || !std::ranges::is_sorted(starts)) {
    return false;
  }
  for (size_t r = 0; r < rows(); ++r) {
    for (size_t i = starts[r]; i < starts[r + 1]; ++i) {
      const bool rising = i == starts[r] || columns[i - 1] < columns[i];
      if (!rising || columns[i] >= cols || !std::isfinite(values[i])) return false;
    }
  }
  return true;
}

void SparseMatrix::save(Writer& writer) const {
  writer.value<uint32_t>(cols);
  writer.array(starts);
  writer.array(columns);
  writer.array(values);
}

SparseMatrix SparseMatrix::load(Reader& reader) {
  SparseMatrix matrix{reader.value<uint32_t>(), reader.array<uint64_t>(), reader.array<uint32_t>(),
                      reader.array<float>()};
  Reader::expect(matrix.is_valid());
  return matrix;
}

SparseMatrix to_sparse(const Matrix& matrix) {
  SparseMatrix sparse{.cols = matrix.cols()};
  for (size_t r = 0; r < matrix.rows(); ++r) {
    for (uint32_t c = 0; c < matrix.cols(); ++c) {
      if (matrix(r, c) != 0) sparse.add(c, matrix(r, c));
    }
    sparse.end_row();
  }
  return sparse;
}

Matrix to_dense(const SparseMatrix& matrix) {
  Matrix dense(matrix.rows(), matrix.cols);
  for (size_t r = 0; r < matrix.rows(); ++r) {
    for (size_t i = matrix.starts[r]; i < matrix.starts[r + 1]; ++i) {
      dense(r, matrix.columns[i]) = matrix.values[i];
    }
  }
  return dense;
}

SparseMatrix transposed(const SparseMatrix& matrix) {
  SparseMatrix result{matrix.rows(), std::vector<uint64_t>(matrix.cols + 1), matrix.columns,
                      matrix.values};
  for (const uint32_t column : matrix.columns) ++result.starts[column + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<uint64_t> next = result.starts;
  for (uint32_t r = 0; r < matrix.rows(); ++r) {
    for (size_t i = matrix.starts[r]; i < matrix.starts[r + 1]; ++i) {
      const size_t to = next[matrix.columns[i]]++;
      result.columns[to] = r;
      result.values[to] = matrix.values[i];
    }
  }
  return result;
}

void multiply(const SparseMatrix& a, const Matrix& b, Matrix& product, float keep) {
  product.resize(a.rows(), b.cols());
  parallel_for(a.rows(), 1024, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(sparse_product_kernel)(a, begin, end, b, product, keep);
  });
}

Matrix multiply(const SparseMatrix& a, const Matrix& b) {
  Matrix product;
  multiply(a, b, product);
  return product;
}

}  // namespace chainsift
#endif
