#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"

namespace chainsift {

// Trees lie in pre-order, so a split's left child is the next node.
struct TreeNode {
  uint32_t feature;
  uint32_t right;  // 0 in a leaf.
  float value;     // A leaf's output, or the largest value that a split sends left.
  float cover;     // How much of the training data came here.

  bool is_leaf() const { return right == 0; }
};

// A node as a library numbers it within its tree, whose root is 0.
struct GrownNode {
  int left = -1;  // Below 0 in a leaf.
  int right = -1;
  uint32_t feature = 0;
  float value = 0;
  float cover = 0;  // Read from leaves only.
};

void append_tree(std::span<const GrownNode> tree, std::vector<TreeNode>& nodes);

// Where each tree starts. Throws Error unless `nodes` is a row of whole trees over `width`
// features.
std::vector<uint32_t> find_roots(std::span<const TreeNode> nodes, size_t width);

// A tree setting of 0 stands for the classifier's own value.
template <class Number>
Number given_or(Number given, Number own) {
  return given > 0 ? given : own;
}

// How many threads a tree library should take. On a small table they only wait for each other.
int library_threads(const Matrix& rows);

}  // namespace chainsift
