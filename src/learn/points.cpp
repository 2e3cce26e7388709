#include "learn/points.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <string_view>
#include <unordered_map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/points.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, on which it builds.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;

constexpr size_t kVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 2;  // What the registers hold.
size_t panel_size() { return kVectors * hn::Lanes(Tag()); }

// Sums squared differences. The usual |a|^2 + |b|^2 - 2ab loses near neighbours far from zero.
template <size_t kRows>
HWY_INLINE void measure_tile(const float* queries, size_t width, const float* panel, float* out,
                             size_t stride) {
  const Tag d;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<Tag> sum[kRows * kVectors];
  HWY_UNROLL(16)
  for (auto& part : sum) part = hn::Zero(d);
  for (size_t c = 0; c < width; ++c, panel += kVectors * lanes) {
    HWY_UNROLL(16)
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      const auto gap = hn::Sub(hn::LoadU(d, panel + i % kVectors * lanes),
                               hn::Set(d, queries[i / kVectors * width + c]));
      sum[i] = hn::MulAdd(gap, gap, sum[i]);
    }
  }
  HWY_UNROLL(16)
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    hn::StoreU(sum[i], d, out + i / kVectors * stride + i % kVectors * lanes);
  }
}

void measure_kernel(const Matrix& queries, const Matrix& panels, Matrix& distances) {
  for (size_t p = 0; p < panels.rows(); ++p) {
    const float* panel = panels.row(p).data();
    size_t r = 0;
    const auto out = [&] { return &distances(r, p * panel_size()); };
    for (; r + 4 <= queries.rows(); r += 4) {
      measure_tile<4>(queries.row(r).data(), queries.cols(), panel, out(), distances.cols());
    }
    for (; r < queries.rows(); ++r) {
      measure_tile<1>(queries.row(r).data(), queries.cols(), panel, out(), distances.cols());
    }
  }
}

// The first index from `from` on whose value is at most `limit`, or the size.
size_t find_within(std::span<const float> values, size_t from, float limit) {
  const Tag d;
  for (; from + hn::Lanes(d) <= values.size(); from += hn::Lanes(d)) {
    const auto within = hn::Le(hn::LoadU(d, &values[from]), hn::Set(d, limit));
    if (!hn::AllFalse(d, within)) return from + hn::FindKnownFirstTrue(d, within);
  }
  while (from < values.size() && values[from] > limit) ++from;
  return from;
}

double radial_sum_kernel(std::span<const float> distances, std::span<const float> weights,
                         float gamma) {
  constexpr size_t kRun = 256;  // Summed in single precision.
  const Tag d;
  double total = 0;
  for (size_t first = 0; first < distances.size(); first += kRun) {
    const size_t end = std::min(distances.size(), first + kRun);
    auto sum = hn::Zero(d);
    for (size_t i = first; i < end; i += hn::Lanes(d)) {
      const auto power = hn::Mul(hn::LoadN(d, &distances[i], end - i), hn::Set(d, -gamma));
      sum = hn::MulAdd(hn::Expm1(d, hn::Max(power, hn::Set(d, -80))),
                       hn::LoadN(d, &weights[i], end - i), sum);
    }
    total += hn::ReduceSum(d, sum);
  }
  return total;
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(panel_size);
HWY_EXPORT(measure_kernel);
HWY_EXPORT(find_within);
HWY_EXPORT(radial_sum_kernel);

DistinctRows distinct_rows(const Matrix& rows) {
  DistinctRows distinct;
  std::unordered_map<std::string_view, uint32_t> seen(rows.rows());
  for (uint32_t r = 0; r < rows.rows(); ++r) {
    const std::string_view bytes(reinterpret_cast<const char*>(rows.row(r).data()),
                                 rows.row(r).size_bytes());
    const auto [group, added] = seen.try_emplace(bytes, seen.size());
    if (added) distinct.firsts.push_back(r);
    distinct.groups.push_back(group->second);
  }
  return distinct;
}

Points::Points(SparseMatrix rows) : rows_(std::move(rows)) {
  constexpr size_t kMostColumns = 1 << 20;
  if (rows_.cols > kMostColumns) fail("distances take at most {} features", kMostColumns);
  if (is_mostly_zero(rows_.values.size(), size() * rows_.cols)) {
    by_column_ = transposed(rows_);
    squares_.resize(size());
    for (size_t i = 0; i < by_column_.values.size(); ++i) {
      squares_[by_column_.columns[i]] += double{by_column_.values[i]} * by_column_.values[i];
    }
    return;
  }
  const size_t panel = HWY_DYNAMIC_DISPATCH(panel_size)();
  panels_ = Matrix(piece_count(size(), panel), panel * rows_.cols);
  for (size_t r = 0; r < size(); ++r) {
    for (size_t i = rows_.starts[r]; i < rows_.starts[r + 1]; ++i) {
      panels_(r / panel, rows_.columns[i] * panel + r % panel) = rows_.values[i];
    }
  }
}

void Points::measure_sparse(std::span<const float> query, std::span<float> distances) const {
  std::vector<double> sums = squares_;
  double own = 0;
  for (size_t c = 0; c < query.size(); ++c) {
    const double value = query[c];
    if (value == 0) continue;
    own += value * value;
    for (size_t i = by_column_.starts[c]; i < by_column_.starts[c + 1]; ++i) {
      sums[by_column_.columns[i]] -= 2 * value * by_column_.values[i];
    }
  }
  for (size_t p = 0; p < sums.size(); ++p) distances[p] = std::abs(sums[p] + own);
}

void Points::measure(const Matrix& queries, std::span<const uint32_t> chosen,
                     const Visit& visit) const {
  constexpr size_t kTogether = 16;  // Queries that share one pass over the points.
  const size_t padded = std::max(size(), panels_.rows() * HWY_DYNAMIC_DISPATCH(panel_size)());
  Progress progress("Measuring distances", chosen.size());
  parallel_for(chosen.size(), 16 * kTogether, [&](size_t begin, size_t end) {
    Matrix distances(std::min(kTogether, end - begin), padded);
    for (size_t first = begin; first < end; first += kTogether) {
      const Matrix some =
          take_rows(queries, chosen.subspan(first, std::min(kTogether, end - first)));
      HWY_DYNAMIC_DISPATCH(measure_kernel)(some, panels_, distances);
      for (size_t r = 0; r < some.rows(); ++r) {
        if (!squares_.empty()) measure_sparse(some.row(r), distances.row(r));
        visit(first + r, distances.row(r).first(size()));
      }
    }
    progress.advance(end - begin);
  });
}

std::vector<float> Points::summarise(
    const Matrix& queries, const std::function<float(std::span<const float>)>& summary) const {
  const DistinctRows distinct = distinct_rows(queries);
  std::vector<float> by_group(distinct.firsts.size());
  measure(queries, distinct.firsts, [&](size_t group, std::span<const float> distances) {
    by_group[group] = summary(distances);
  });
  std::vector<float> results(queries.rows());
  for (size_t r = 0; r < results.size(); ++r) results[r] = by_group[distinct.groups[r]];
  return results;
}

std::vector<uint32_t> nearest(std::span<const float> distances, size_t count) {
  std::priority_queue<float> smallest;
  std::vector<uint32_t> found;
  float limit = INFINITY;
  for (size_t i = 0;
       (i = HWY_DYNAMIC_DISPATCH(find_within)(distances, i, limit)) < distances.size(); ++i) {
    found.push_back(i);
    if (smallest.size() == count && distances[i] == limit) continue;
    smallest.push(distances[i]);
    if (smallest.size() > count) smallest.pop();
    if (smallest.size() == count) limit = smallest.top();
  }
  std::erase_if(found, [&](uint32_t i) { return distances[i] > limit; });
  std::ranges::stable_sort(found, {}, [&](uint32_t i) { return distances[i]; });
  return found;
}

double radial_sum(std::span<const float> distances, std::span<const float> weights, float gamma) {
  return HWY_DYNAMIC_DISPATCH(radial_sum_kernel)(distances, weights, gamma);
}

}  // namespace chainsift
#endif
