#include "learn/tree.h"

#include <algorithm>
#include <cmath>

#include "base/archive.h"
#include "base/parallel.h"

namespace chainsift {

void append_tree(std::span<const GrownNode> tree, std::vector<TreeNode>& nodes) {
  struct Pending {
    int node;
    size_t right_of;
  };
  constexpr size_t kNone = SIZE_MAX;
  const size_t root = nodes.size();
  std::vector<Pending> pending{{0, kNone}};
  while (!pending.empty()) {
    const auto [index, right_of] = pending.back();
    pending.pop_back();
    if (right_of != kNone) nodes[right_of].right = nodes.size();
    const GrownNode& node = tree[index];
    if (node.left >= 0) {
      pending.push_back({node.right, nodes.size()});
      pending.push_back({node.left, kNone});
    }
    nodes.push_back({node.left >= 0 ? node.feature : 0, 0, node.value, node.cover});
  }
  for (size_t i = nodes.size(); i-- > root;) {
    if (!nodes[i].is_leaf()) nodes[i].cover = nodes[i + 1].cover + nodes[nodes[i].right].cover;
  }
}

std::vector<uint32_t> find_roots(std::span<const TreeNode> nodes, size_t width) {
  constexpr size_t kMostNodes = 1 << 28;  // Scoring indexes their fields with 32 bits.
  constexpr float kLargestLeaf = 1e20F;   // So that sums stay finite.
  Reader::expect(!nodes.empty() && nodes.size() < kMostNodes);
  std::vector<uint32_t> roots{0};
  std::vector<uint32_t> awaited;  // Right children not yet reached.
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    const TreeNode& node = nodes[i];
    Reader::expect(node.feature < width && std::isfinite(node.cover) && node.cover > 0);
    Reader::expect(node.is_leaf() ? std::abs(node.value) < kLargestLeaf : !std::isnan(node.value));
    if (!node.is_leaf()) {
      awaited.push_back(node.right);
    } else if (awaited.empty()) {
      roots.push_back(i + 1);
    } else {
      Reader::expect(awaited.back() == i + 1);
      awaited.pop_back();
    }
  }
  Reader::expect(roots.back() == nodes.size());
  roots.pop_back();
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_leaf()) continue;
    const float below = nodes[i + 1].cover + nodes[nodes[i].right].cover;
    Reader::expect(std::abs(below / nodes[i].cover - 1) < 1e-6);
  }
  return roots;
}

int library_threads(const Matrix& rows) {
  constexpr size_t kCellsForEachThread = 100'000;
  return std::clamp<size_t>(rows.values().size() / kCellsForEachThread, 1, thread_count());
}

}  // namespace chainsift
