#include "learn/tree_scoring.h"

#include <algorithm>
#include <array>
#include <unordered_map>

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

constexpr size_t kVectors = 8;  // Swept together, to hide each comparison's latency.
constexpr size_t kBlock = kVectors * hn::MaxLanes(Floats());

// `columns` holds kBlock values for each of the plan's features.
void sweep(const SweepPlan::Tree& tree, const float* columns, float* sums) {
  const Floats d;
  const Ints di;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<Ints> place[kVectors];
  HWY_UNROLL(8)
  for (auto& leaf : place) leaf = hn::Zero(di);
  for (const SweepPlan::Turn& turn : tree.turns) {
    const float* column = columns + turn.column * kBlock;
    const auto threshold = hn::Set(d, turn.threshold);
    const auto from = hn::Set(di, turn.from);
    const auto to = hn::Set(di, turn.to);
    HWY_UNROLL(8)
    for (size_t v = 0; v < kVectors; ++v) {
      const auto over = hn::RebindMask(di, hn::Gt(hn::Load(d, column + v * lanes), threshold));
      place[v] = hn::IfThenElse(hn::MaskedEq(over, place[v], from), to, place[v]);
    }
  }
  HWY_UNROLL(8)
  for (size_t v = 0; v < kVectors; ++v) {
    const auto leaves = hn::GatherIndex(d, tree.leaves.data(), place[v]);
    hn::StoreU(hn::Add(hn::LoadU(d, sums + v * lanes), leaves), d, sums + v * lanes);
  }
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
  const auto columns = hwy::AllocateAligned<float>((plan.features.size() + 1) * kBlock);
  for (size_t first = begin; first < end; first += kBlock) {
    const size_t count = std::min(kBlock, end - first);
    const bool worth_sweeping = count >= kBlock / 8;
    for (size_t r = 0; worth_sweeping && r < kBlock; ++r) {
      const float* row = rows.row(first + std::min(r, count - 1)).data();
      for (size_t c = 0; c < plan.features.size(); ++c) {
        columns[c * kBlock + r] = row[plan.features[c]];
      }
    }
    std::array<float, kBlock> block{};
    for (const SweepPlan::Tree& tree : plan.trees) {
      if (worth_sweeping && !tree.turns.empty()) {
        sweep(tree, columns.get(), block.data());
      } else {
        walk(nodes, tree.root, rows.row(first).data(), rows.cols(), count, block.data());
      }
    }
    std::copy_n(block.begin(), count, sums + first);
  }
}

size_t most_swept_nodes() { return 40 * hn::Lanes(Floats()); }

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(sum_leaves_kernel);
HWY_EXPORT(most_swept_nodes);

SweepPlan plan_sweep(std::span<const TreeNode> nodes, std::span<const uint32_t> roots) {
  SweepPlan plan;
  std::unordered_map<uint32_t, uint32_t> columns;
  for (size_t t = 0; t < roots.size(); ++t) {
    const uint32_t root = roots[t];
    const size_t end = t + 1 < roots.size() ? roots[t + 1] : nodes.size();
    SweepPlan::Tree& tree = plan.trees.emplace_back(root);
    if (end - root > HWY_DYNAMIC_DISPATCH(most_swept_nodes)()) continue;
    std::vector<int32_t> leftmost;
    for (size_t i = root; i < end; ++i) {
      leftmost.push_back(tree.leaves.size());
      if (nodes[i].is_leaf()) tree.leaves.push_back(nodes[i].value);
    }
    for (size_t i = root; i < end; ++i) {
      const TreeNode& node = nodes[i];
      if (node.is_leaf()) continue;
      const auto [column, added] = columns.try_emplace(node.feature, columns.size());
      if (added) plan.features.push_back(node.feature);
      tree.turns.push_back(
          {column->second, node.value, leftmost[i - root], leftmost[node.right - root]});
    }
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
