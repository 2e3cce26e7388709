#include "base/multiply.h"

#include "base/parallel.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/multiply.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;

// One tile of the product, held in registers. A partial tile is one vector of `count` columns.
template <size_t kRows, size_t kVectors, bool kPartial>
HWY_INLINE void multiply_tile(const Factor& a, size_t row, const float* b, size_t width, float* c,
                              size_t count) {
  const Tag d;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<Tag> sum[kRows][kVectors];
  c += row * width;
  HWY_UNROLL(8)
  for (size_t r = 0; r < kRows; ++r) {
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) {
      const float* from = c + r * width + v * lanes;
      sum[r][v] = kPartial ? hn::LoadN(d, from, count) : hn::LoadU(d, from);
    }
  }
  const float* left = a.data + row * a.row_stride;
  for (size_t k = 0; k < a.cols; ++k, left += a.col_stride, b += width) {
    hn::Vec<Tag> right[kVectors];
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) {
      right[v] = kPartial ? hn::LoadN(d, b, count) : hn::LoadU(d, b + v * lanes);
    }
    HWY_UNROLL(8)
    for (size_t r = 0; r < kRows; ++r) {
      const auto scale = hn::Set(d, left[r * a.row_stride]);
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v) sum[r][v] = hn::MulAdd(scale, right[v], sum[r][v]);
    }
  }
  HWY_UNROLL(8)
  for (size_t r = 0; r < kRows; ++r) {
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) {
      if constexpr (kPartial) {
        hn::StoreN(sum[r][v], d, c + r * width, count);
      } else {
        hn::StoreU(sum[r][v], d, c + r * width + v * lanes);
      }
    }
  }
}

template <size_t kRows>
void multiply_rows(const Factor& a, size_t row, const float* b, size_t width, float* c) {
  constexpr size_t kWidest = HWY_TARGET <= HWY_AVX3 ? 4 : 3;  // What the registers hold.
  const size_t lanes = hn::Lanes(Tag());
  size_t col = 0;
  for (; col + kWidest * lanes <= width; col += kWidest * lanes) {
    multiply_tile<kRows, kWidest, false>(a, row, b + col, width, c + col, 0);
  }
  for (; col + 2 * lanes <= width; col += 2 * lanes) {
    multiply_tile<kRows, 2, false>(a, row, b + col, width, c + col, 0);
  }
  for (; col < width; col += lanes) {
    multiply_tile<kRows, 1, true>(a, row, b + col, width, c + col, HWY_MIN(lanes, width - col));
  }
}

void multiply_add_kernel(const Factor& a, const float* b, size_t width, float* c) {
  size_t row = 0;
  for (; row + 4 <= a.rows; row += 4) multiply_rows<4>(a, row, b, width, c);
  for (; row < a.rows; ++row) multiply_rows<1>(a, row, b, width, c);
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(multiply_add_kernel);

void multiply_add(const Factor& a, const float* b, size_t width, float* c) {
  HWY_DYNAMIC_DISPATCH(multiply_add_kernel)(a, b, width, c);
}

Matrix multiply(const Matrix& a, const Matrix& b) {
  Matrix product(a.rows(), b.cols());
  parallel_for(a.rows(), 512, [&](size_t begin, size_t end) {
    multiply_add(factor(a, begin, end), b.data(), b.cols(), product.row(begin).data());
  });
  return product;
}

}  // namespace chainsift
#endif
