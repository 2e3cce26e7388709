#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "learn/tree.h"

namespace chainsift {

// Small trees are swept, not walked: each split in turn is put to a whole vector of rows, which
// needs neither branches nor gathers. A row's place is known by the leftmost leaf below it.
struct SweepPlan {
  struct Turn {
    uint32_t column;  // Into `features`.
    float threshold;
    int32_t from;  // Rows at this leaf and over the threshold
    int32_t to;    // move to this one.
  };
  struct Tree {
    uint32_t root;
    std::vector<Turn> turns;  // Empty when the tree is walked.
    std::vector<float> leaves;
  };

  std::vector<Tree> trees;
  std::vector<uint32_t> features;
};

SweepPlan plan_sweep(std::span<const TreeNode> nodes, std::span<const uint32_t> roots);

// Each row's leaves, added in the trees' order whether they were swept or walked.
std::vector<float> sum_leaves(std::span<const TreeNode> nodes, const SweepPlan& plan,
                              const Matrix& rows);

}  // namespace chainsift
