// Let each feature be known with chance t. A row then reaches a leaf with chance c(t), the product
// over the path's features of f(t) = t * fits + (1 - t) * share, where `fits` says whether the row
// passes all of that feature's tests and `share` is how much cover does. A feature's Shapley value
// is the integral over t of value * c * f' / f, summed over the leaves. That is a polynomial, so
// Gauss-Legendre points give it exactly, a point a lane, in one pass down and one up each tree.
#include "learn/tree_shap.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/parallel.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/tree_shap.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef CHAINSIFT_TREE_SHAP_TYPES
#define CHAINSIFT_TREE_SHAP_TYPES
namespace chainsift {
namespace {

// The way into a node, with all of the path's tests of its feature folded in. Indices count from
// the tree's root.
struct Branch {
  uint32_t parent = 0;
  uint32_t earlier = 0;  // The path's previous branch on this feature, or the root.
  uint32_t feature = 0;
  float low = -INFINITY;  // Rows fit when low < value <= high.
  float high = INFINITY;
  float share = 1;
  float leaf = 0;
};

struct ShapTree {
  std::vector<Branch> branches;
  size_t degree = 0;  // The most features on one path.
};

struct Quadrature {
  std::vector<float> places;
  std::vector<float> weights;
};

}  // namespace
}  // namespace chainsift
#endif

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void shap_kernel(const std::vector<ShapTree>& trees, const Quadrature& points, const Matrix& rows,
                 size_t begin, size_t end, Matrix& values) {
  const hn::CappedTag<float, 8> d;
  const size_t lanes = hn::Lanes(d);
  size_t largest = 0;
  for (const ShapTree& tree : trees) largest = std::max(largest, tree.branches.size());
  enum Field : size_t { kReach, kInverse, kSlope, kBelow, kFields };  // c, 1 / f, f' / f, sum.
  const auto scratch = hwy::AllocateAligned<float>(largest * kFields * lanes);
  const auto at = [memory = scratch.get(), lanes](size_t node, Field field) {
    return memory + (node * kFields + field) * lanes;
  };
  std::vector<float> sums((end - begin) * rows.cols() * lanes);
  hn::Store(hn::Set(d, 1), d, at(0, kInverse));
  hn::Store(hn::Zero(d), d, at(0, kSlope));
  for (const ShapTree& tree : trees) {
    const Branch* branches = tree.branches.data();
    const size_t size = tree.branches.size();
    for (size_t task = 0; task < (end - begin) * points.places.size(); task += lanes) {
      const size_t point = task % points.places.size();
      const size_t r = task / points.places.size();
      const float* row = rows.row(begin + r).data();
      const auto t = hn::LoadU(d, &points.places[point]);
      const auto rest = hn::Sub(hn::Set(d, 1), t);
      hn::Store(hn::LoadU(d, &points.weights[point]), d, at(0, kReach));
      hn::Store(hn::Zero(d), d, at(0, kBelow));
      for (size_t i = 1; i < size; ++i) {
        const Branch& branch = branches[i];
        const auto x = hn::Set(d, row[branch.feature]);
        const auto within =
            hn::And(hn::Gt(x, hn::Set(d, branch.low)), hn::Le(x, hn::Set(d, branch.high)));
        const auto fits = hn::IfThenElseZero(within, hn::Set(d, 1));
        const auto share = hn::Set(d, branch.share);
        const auto f = hn::MulAdd(t, fits, hn::Mul(rest, share));
        const auto inverse = hn::Div(hn::Set(d, 1), f);
        const auto reach = hn::Mul(hn::Load(d, at(branch.parent, kReach)),
                                   hn::Mul(f, hn::Load(d, at(branch.earlier, kInverse))));
        hn::Store(reach, d, at(i, kReach));
        hn::Store(inverse, d, at(i, kInverse));
        hn::Store(hn::Mul(hn::Sub(fits, share), inverse), d, at(i, kSlope));
        hn::Store(hn::Mul(reach, hn::Set(d, branch.leaf)), d, at(i, kBelow));
      }
      // Each branch replaces, for the leaves below it, what the earlier one credited its feature.
      for (size_t i = size; --i > 0;) {
        const Branch& branch = branches[i];
        const auto below = hn::Load(d, at(i, kBelow));
        hn::Store(hn::Add(below, hn::Load(d, at(branch.parent, kBelow))), d,
                  at(branch.parent, kBelow));
        const auto change =
            hn::Sub(hn::Load(d, at(i, kSlope)), hn::Load(d, at(branch.earlier, kSlope)));
        float* sum = &sums[(r * rows.cols() + branch.feature) * lanes];
        hn::StoreU(hn::MulAdd(below, change, hn::LoadU(d, sum)), d, sum);
      }
    }
  }
  float* out = values.row(begin).data();
  for (size_t i = 0; i < sums.size(); i += lanes) *out++ = hn::ReduceSum(d, hn::LoadU(d, &sums[i]));
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {
namespace {

HWY_EXPORT(shap_kernel);

// On 0..1. `count` points are exact for polynomials of fewer than 2 * count terms.
Quadrature gauss_legendre(size_t count) {
  Quadrature points;
  for (size_t i = 0; i < count; ++i) {
    double x = std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    double slope = 0;
    for (int step = 0; step < 5; ++step) {
      const double value = std::legendre(count, x);
      slope = count * (x * value - std::legendre(count - 1, x)) / (x * x - 1);
      x -= value / slope;
    }
    points.places.push_back((1 + x) / 2);
    points.weights.push_back(1 / ((1 - x * x) * slope * slope));
  }
  return points;
}

// Adds the tree's mean output to `mean`. `latest` is each feature's branch on the present path.
ShapTree prepare(std::span<const TreeNode> nodes, uint32_t root, std::vector<uint32_t>& latest,
                 double& mean) {
  ShapTree tree{.branches = {{}}};
  std::vector<uint32_t> path{0};
  size_t degree = 0;
  for (uint32_t at = root;;) {
    if (nodes[at].is_leaf()) {
      tree.branches.back().leaf = nodes[at].value;
      tree.degree = std::max(tree.degree, degree);
      mean += double{nodes[at].value} * nodes[at].cover / nodes[root].cover;
      while (!path.empty() && nodes[root + path.back()].right != at + 1) {
        const Branch& left_behind = tree.branches[path.back()];
        latest[left_behind.feature] = left_behind.earlier;
        degree -= left_behind.earlier == 0;
        path.pop_back();
      }
      if (path.empty()) return tree;
    }
    const TreeNode& split = nodes[root + path.back()];
    Branch branch = tree.branches[latest[split.feature]];
    branch.parent = path.back();
    branch.earlier = latest[split.feature];
    branch.feature = split.feature;
    if (++at == split.right) {
      branch.low = std::max(branch.low, split.value);
    } else {
      branch.high = std::min(branch.high, split.value);
    }
    branch.share = std::max(1e-20F, branch.share * (nodes[at].cover / split.cover));
    degree += branch.earlier == 0;
    latest[split.feature] = at - root;
    path.push_back(at - root);
    tree.branches.push_back(branch);
  }
}

}  // namespace

Contributions tree_shap(std::span<const TreeNode> nodes, std::span<const uint32_t> roots,
                        const Matrix& rows) {
  uint32_t width = 0;
  for (const TreeNode& node : nodes) width = std::max(width, node.feature + 1);
  std::vector<uint32_t> latest(width);
  std::vector<ShapTree> trees;
  double mean = 0;
  size_t degree = 1;
  for (const uint32_t root : roots) {
    trees.push_back(prepare(nodes, root, latest, mean));
    degree = std::max(degree, trees.back().degree);
  }
  const Quadrature points = gauss_legendre(8 * piece_count(degree, 16));
  Contributions result{static_cast<float>(mean), Matrix(rows.rows(), rows.cols())};
  parallel_for(rows.rows(), 8, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(shap_kernel)(trees, points, rows, begin, end, result.values);
  });
  return result;
}

}  // namespace chainsift
#endif
