#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "learn/tree.h"

namespace chainsift {

// Small trees are swept, not walked: each split in turn is put to a whole vector of rows, which
// needs neither branches nor gathers. A row that goes left keeps its place. Places and values are
// bytes, a value being replaced by how many of the trees' thresholds it exceeds.
struct SweepPlan {
  // Up to 255 of a feature's thresholds in order, and then infinities.
  struct Column {
    uint32_t feature;
    std::array<float, 256> thresholds;
    std::array<float, 16> sixteenths;  // The last of each sixteen.
  };
  // Each byte stands four times, since words are broadcast faster.
  struct Turn {
    uint32_t column;
    uint32_t threshold;
    uint32_t from;  // Rows at this place and over the threshold
    uint32_t to;    // move to this one.
  };
  // As many of a tree's leaves as a byte can tell apart. The others give 0.
  struct Part {
    std::vector<Turn> turns;
    std::vector<float> leaves;  // By place, and padded to whole pairs of vectors.
  };
  struct Tree {
    uint32_t root;
    std::vector<Part> parts;  // None when the tree is walked.
  };

  std::vector<Tree> trees;
  std::vector<Column> columns;
};

SweepPlan plan_sweep(std::span<const TreeNode> nodes, std::span<const uint32_t> roots);

// Each row's leaves, added in the trees' order whether they were swept or walked.
std::vector<float> sum_leaves(std::span<const TreeNode> nodes, const SweepPlan& plan,
                              const Matrix& rows);

}  // namespace chainsift
