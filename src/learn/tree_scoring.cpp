#include "learn/tree_scoring.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>

#include "base/parallel.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/tree_scoring.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Ints = hn::ScalableTag<int32_t>;
using Bytes = hn::ScalableTag<int8_t>;

constexpr size_t kVectors = 8;  // Swept together, to hide each comparison's latency.
constexpr size_t kBlock = kVectors * hn::MaxLanes(Bytes());

size_t exceeded_of_sixteen(const float* thresholds, float value) {
  const hn::CappedTag<float, 16> d;
  size_t count = 0;
  for (size_t i = 0; i < 16; i += hn::Lanes(d)) {
    count += hn::CountTrue(d, hn::Gt(hn::Set(d, value), hn::LoadU(d, thresholds + i)));
  }
  return count;
}

// From -128, since most instruction sets compare only signed bytes.
int8_t rank_of(const SweepPlan::Column& column, float value) {
  const size_t passed = 16 * exceeded_of_sixteen(column.sixteenths.data(), value);
  return static_cast<int8_t>(passed + exceeded_of_sixteen(&column.thresholds[passed], value) - 128);
}

// Sorts values by their place modulo four.
void deal_in_four(const float* values, size_t count, float* hands, size_t stride) {
  const Floats d;
  hn::Vec<Floats> first, second, third, fourth;
  for (size_t i = 0; i < count / 4; i += hn::Lanes(d)) {
    hn::LoadInterleaved4(d, values + 4 * i, first, second, third, fourth);
    hn::Store(first, d, hands + i);
    hn::Store(second, d, hands + stride + i);
    hn::Store(third, d, hands + 2 * stride + i);
    hn::Store(fourth, d, hands + 3 * stride + i);
  }
}

// Sixteen neighbouring features of a block of rows, each in one run.
struct Strip {
  static constexpr size_t kWidth = 16;

  void read(const Matrix& rows, size_t first_row, size_t first_feature) {
    constexpr size_t kRows = 4 * hn::MaxLanes(Floats());
    HWY_ALIGN float by_row[kRows * kWidth];
    HWY_ALIGN float hands[kRows * kWidth];
    for (size_t done = 0; done < kBlock; done += kRows) {
      for (size_t r = 0; r < kRows; ++r) {
        std::memcpy(&by_row[r * kWidth], &rows.row(first_row + done + r)[first_feature],
                    4 * kWidth);
      }
      deal_in_four(by_row, kRows * kWidth, hands, 4 * kRows);
      for (size_t h = 0; h < 4; ++h) {
        deal_in_four(&hands[h * 4 * kRows], 4 * kRows, &values[h * kBlock + done], 4 * kBlock);
      }
    }
  }

  HWY_ALIGN float values[kWidth * kBlock];
};

// Ranks one feature of a whole block. A few thresholds are each put to whole vectors of values.
void rank_column(const SweepPlan::Column& column, const float* together, int8_t* ranks) {
  const Floats d;
  const Ints di;
  const size_t lanes = hn::Lanes(d);
  if (column.thresholds[4 * lanes - 1] != INFINITY) {
    for (size_t r = 0; r < kBlock; ++r) ranks[r] = rank_of(column, together[r]);
    return;
  }
  for (size_t first = 0; first < kBlock; first += kVectors * lanes) {
    hn::Vec<Ints> rank[kVectors];
    HWY_UNROLL(8)
    for (auto& one : rank) one = hn::Set(di, -128);
    for (const float* threshold = column.thresholds.data(); *threshold != INFINITY; ++threshold) {
      HWY_UNROLL(8)
      for (size_t v = 0; v < kVectors; ++v) {
        const auto over = hn::Gt(hn::Load(d, together + first + v * lanes), hn::Set(d, *threshold));
        rank[v] = hn::MaskedAddOr(rank[v], hn::RebindMask(di, over), rank[v], hn::Set(di, 1));
      }
    }
    const hn::Rebind<int8_t, Ints> narrow;
    HWY_UNROLL(8)
    for (size_t v = 0; v < kVectors; ++v) {
      hn::StoreU(hn::DemoteTo(narrow, rank[v]), narrow, ranks + first + v * lanes);
    }
  }
}

// The columns come in order of feature.
void rank_block(const SweepPlan& plan, const Matrix& rows, size_t first, size_t count,
                int8_t* ranks) {
  Strip strip;
  size_t strip_end = 0;
  for (const SweepPlan::Column& column : plan.columns) {
    if (count < kBlock || rows.cols() < Strip::kWidth) {
      for (size_t r = 0; r < count; ++r)
        ranks[r] = rank_of(column, rows(first + r, column.feature));
    } else {
      if (column.feature >= strip_end) {
        strip_end = std::min(column.feature + Strip::kWidth, rows.cols());
        strip.read(rows, first, strip_end - Strip::kWidth);
      }
      rank_column(column, &strip.values[(column.feature + Strip::kWidth - strip_end) * kBlock],
                  ranks);
    }
    ranks += kBlock;
  }
}

HWY_INLINE hn::Vec<Bytes> broadcast(uint32_t four_times) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Bytes(), static_cast<int8_t>(four_times));
#else
  return hn::BitCast(Bytes(), hn::Set(hn::ScalableTag<uint32_t>(), four_times));
#endif
}

void add_leaves(std::span<const float> leaves, const uint8_t* places, float* sums) {
  const Floats d;
  const Ints di;
  const size_t lanes = hn::Lanes(d);
  for (size_t r = 0; r < kBlock; r += lanes) {
    const auto place = hn::PromoteTo(di, hn::LoadU(hn::Rebind<uint8_t, Ints>(), places + r));
    auto value = hn::Zero(d);
    if (leaves.size() > 8 * lanes) {
      value = hn::GatherIndex(d, leaves.data(), place);
    } else {
      const auto within = hn::IndicesFromVec(d, hn::And(place, hn::Set(di, 2 * lanes - 1)));
      for (size_t first = 0; first < leaves.size(); first += 2 * lanes) {
        const auto found = hn::TwoTablesLookupLanes(d, hn::LoadU(d, &leaves[first]),
                                                    hn::LoadU(d, &leaves[first + lanes]), within);
        value = hn::IfThenElse(hn::RebindMask(d, hn::Lt(place, hn::Set(di, first))), value, found);
      }
    }
    hn::StoreU(hn::Add(hn::LoadU(d, sums + r), value), d, sums + r);
  }
}

// `ranks` holds kBlock of them for each of the plan's columns.
void sweep(const SweepPlan::Part& part, const int8_t* ranks, float* sums) {
  const Bytes d;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<Bytes> place[kVectors];
  HWY_UNROLL(8)
  for (auto& leaf : place) leaf = hn::Zero(d);
  for (const SweepPlan::Turn& turn : part.turns) {
    const int8_t* column = ranks + turn.column * kBlock;
    const auto threshold = broadcast(turn.threshold);
    const auto from = broadcast(turn.from);
    const auto to = broadcast(turn.to);
    HWY_UNROLL(8)
    for (size_t v = 0; v < kVectors; ++v) {
      const auto over = hn::Gt(hn::Load(d, column + v * lanes), threshold);
      place[v] = hn::IfThenElse(hn::MaskedEq(over, place[v], from), to, place[v]);
    }
  }
  HWY_ALIGN int8_t places[kBlock];
  HWY_UNROLL(8)
  for (size_t v = 0; v < kVectors; ++v) hn::Store(place[v], d, places + v * lanes);
  add_leaves(part.leaves, reinterpret_cast<const uint8_t*>(places), sums);
}

// All rows step down a level together, so that their loads overlap and no branch depends on them.
void walk(const TreeNode* nodes, uint32_t root, const float* rows, size_t width, size_t count,
          float* sums) {
  std::array<uint32_t, kBlock> place;
  std::array<uint32_t, kBlock> moving;
  for (uint32_t r = 0; r < count; ++r) {
    place[r] = root;
    moving[r] = r;
  }
  for (size_t left = nodes[root].is_leaf() ? 0 : count; left > 0;) {
    size_t kept = 0;
    for (size_t i = 0; i < left; ++i) {
      const uint32_t r = moving[i];
      const uint32_t at = place[r];
      const uint32_t over = rows[r * width + nodes[at].feature] > nodes[at].value;
      place[r] = at + 1 + (-over & (nodes[at].right - at - 1));
      moving[kept] = r;
      kept += !nodes[place[r]].is_leaf();
    }
    left = kept;
  }
  for (size_t r = 0; r < count; ++r) sums[r] += nodes[place[r]].value;
}

void sum_leaves_kernel(const TreeNode* nodes, const SweepPlan& plan, const Matrix& rows,
                       size_t begin, size_t end, float* sums) {
  const size_t cells = (plan.columns.size() + 1) * kBlock;
  const auto ranks = hwy::AllocateAligned<int8_t>(cells);
  std::memset(ranks.get(), 0, cells);
  for (size_t first = begin; first < end; first += kBlock) {
    const size_t count = std::min(kBlock, end - first);
    const bool worth_sweeping = count >= std::min<size_t>(kBlock, 16);
    if (worth_sweeping) rank_block(plan, rows, first, count, ranks.get());
    std::array<float, kBlock> block{};
    for (const SweepPlan::Tree& tree : plan.trees) {
      if (worth_sweeping && !tree.parts.empty()) {
        for (const SweepPlan::Part& part : tree.parts) sweep(part, ranks.get(), block.data());
      } else {
        walk(nodes, tree.root, rows.row(first).data(), rows.cols(), count, block.data());
      }
    }
    std::copy_n(block.begin(), count, sums + first);
  }
}

size_t most_swept_nodes() { return 64 * hn::Lanes(Bytes()); }

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(sum_leaves_kernel);
HWY_EXPORT(most_swept_nodes);

namespace {

constexpr size_t kThresholdsAColumn = 255;

uint32_t four_times(size_t byte) { return static_cast<uint8_t>(byte) * 0x01010101U; }

struct FeatureColumns {
  std::vector<float> thresholds;
  size_t first_column = 0;
};

void add_columns(uint32_t feature, FeatureColumns& own, std::vector<SweepPlan::Column>& columns) {
  std::vector<float>& thresholds = own.thresholds;
  std::ranges::sort(thresholds);
  thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());
  own.first_column = columns.size();
  for (size_t first = 0; first < thresholds.size(); first += kThresholdsAColumn) {
    SweepPlan::Column& column = columns.emplace_back(feature);
    column.thresholds.fill(INFINITY);
    std::copy_n(&thresholds[first], std::min(kThresholdsAColumn, thresholds.size() - first),
                column.thresholds.begin());
    for (size_t i = 0; i < 16; ++i) column.sixteenths[i] = column.thresholds[16 * i + 15];
  }
}

// Cuts a tree into parts, each with a run of its nodes.
class Cutter {
 public:
  Cutter(std::span<const TreeNode> nodes, const std::map<uint32_t, FeatureColumns>& features)
      : nodes_(nodes), features_(features) {}

  std::vector<SweepPlan::Part> cut(uint32_t root, uint32_t end) {
    std::vector<SweepPlan::Part> parts;
    for (first_ = root; first_ < end; first_ = stop_) {
      // The splits above a run take places too, so a run is shortened until all fit.
      for (size_t length = 2 * kPlaces - 1;; length -= 1 + length / 16) {
        stop_ = std::min<size_t>(end, first_ + length);
        part_ = {.leaves = {0}};
        add(root, end, 0);
        if (part_.leaves.size() <= kPlaces) break;
        if (length < kPlaces / 2) return {};
      }
      part_.leaves.resize(piece_count(part_.leaves.size(), 32) * 32);
      parts.push_back(std::move(part_));
    }
    return parts;
  }

 private:
  static constexpr size_t kPlaces = 256;

  // For the subtree that lies from `at` to `end`.
  void add(uint32_t at, uint32_t end, size_t place) {
    if (end <= first_ || at >= stop_) return;
    const TreeNode& node = nodes_[at];
    if (node.is_leaf()) {
      part_.leaves[place] = node.value;
      return;
    }
    const auto& [thresholds, first_column] = features_.at(node.feature);
    const size_t rank = std::ranges::lower_bound(thresholds, node.value) - thresholds.begin();
    const size_t right = part_.leaves.size();
    part_.leaves.push_back(0);
    part_.turns.push_back({static_cast<uint32_t>(first_column + rank / kThresholdsAColumn),
                           four_times(rank % kThresholdsAColumn - 128), four_times(place),
                           four_times(right)});
    add(at + 1, node.right, place);
    add(node.right, end, right);
  }

  std::span<const TreeNode> nodes_;
  const std::map<uint32_t, FeatureColumns>& features_;
  uint32_t first_ = 0, stop_ = 0;
  SweepPlan::Part part_;
};

}  // namespace

SweepPlan plan_sweep(std::span<const TreeNode> nodes, std::span<const uint32_t> roots) {
  const auto swept_nodes = [&](size_t t) {
    const size_t size = (t + 1 < roots.size() ? roots[t + 1] : nodes.size()) - roots[t];
    return nodes.subspan(roots[t], size <= HWY_DYNAMIC_DISPATCH(most_swept_nodes)() ? size : 0);
  };
  std::map<uint32_t, FeatureColumns> features;
  for (size_t t = 0; t < roots.size(); ++t) {
    for (const TreeNode& node : swept_nodes(t)) {
      if (!node.is_leaf()) features[node.feature].thresholds.push_back(node.value);
    }
  }
  SweepPlan plan;
  for (auto& [feature, own] : features) add_columns(feature, own, plan.columns);

  Cutter cutter(nodes, features);
  for (size_t t = 0; t < roots.size(); ++t) {
    plan.trees.push_back({roots[t], cutter.cut(roots[t], roots[t] + swept_nodes(t).size())});
  }
  return plan;
}

std::vector<float> sum_leaves(std::span<const TreeNode> nodes, const SweepPlan& plan,
                              const Matrix& rows) {
  std::vector<float> sums(rows.rows());
  parallel_for(rows.rows(), 1024, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(sum_leaves_kernel)(nodes.data(), plan, rows, begin, end, sums.data());
  });
  return sums;
}

}  // namespace chainsift
#endif
