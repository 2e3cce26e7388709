#pragma once

#include <cstdint>
#include <span>

#include "learn/classifier.h"
#include "learn/tree.h"

namespace chainsift {

// Each feature's Shapley value in each row's sum of leaves. Where a feature is unknown, a row takes
// both branches in proportion to their cover (Lundberg et al.'s path-dependent TreeSHAP).
Contributions tree_shap(std::span<const TreeNode> nodes, std::span<const uint32_t> roots,
                        const Matrix& rows);

}  // namespace chainsift
