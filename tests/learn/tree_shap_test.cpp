#include "learn/tree_shap.h"

#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "learn/forest.h"
#include "learn/lightgbm.h"
#include "learn/tables.h"

namespace chainsift {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// A tree's mean output when only the features in the bit set `known` are.
double expected_output(std::span<const TreeNode> nodes, uint32_t at, std::span<const float> row,
                       uint32_t known) {
  const TreeNode& node = nodes[at];
  if (node.is_leaf()) return node.value;
  const auto below = [&](uint32_t child) { return expected_output(nodes, child, row, known); };
  if ((known >> node.feature & 1) != 0) {
    return below(row[node.feature] <= node.value ? at + 1 : node.right);
  }
  return (nodes[at + 1].cover * below(at + 1) + nodes[node.right].cover * below(node.right)) /
         node.cover;
}

// Shapley's definition, over every subset of the features.
std::vector<double> plain_shapley(std::span<const TreeNode> nodes, std::span<const float> row) {
  const size_t width = row.size();
  std::vector<double> outputs(1U << width);
  for (const uint32_t root : find_roots(nodes, width)) {
    for (uint32_t known = 0; known < outputs.size(); ++known) {
      outputs[known] += expected_output(nodes, root, row, known);
    }
  }
  std::vector<double> values(width);
  for (size_t feature = 0; feature < width; ++feature) {
    for (uint32_t known = 0; known < outputs.size(); ++known) {
      if ((known >> feature & 1) != 0) continue;
      const int size = std::popcount(known);
      values[feature] += std::tgamma(size + 1) * std::tgamma(width - size) /
                         std::tgamma(width + 1) * (outputs[known | 1U << feature] - outputs[known]);
    }
  }
  return values;
}

TEST(TreeShap, MatchesLightGbmsOwnOnShallowAndDeepTrees) {
  constexpr size_t kWidth = 40;
  const Examples examples = two_clouds(1200, kWidth, 0.5, 1);
  const Matrix rows = two_clouds(21, kWidth, 0.5, 2).rows;
  for (const int leaves : {2, 20, 300}) {
    const LightGbm library(
        {.trees = 3, .tree_rate = 0.5, .tree_leaves = leaves, .leaf_examples = 1}, examples, 1);
    const auto ours = Forest(kWidth, Forest::Sum::kLogOdds, library.nodes()).contributions(rows);
    const std::vector<double> theirs = library.contributions(rows);
    for (size_t r = 0; r < rows.rows(); ++r) {
      const auto own = std::span(theirs).subspan(r * (kWidth + 1), kWidth + 1);
      EXPECT_THAT(ours->values.row(r), Pointwise(FloatNear(2e-5), own.first(kWidth))) << leaves;
      EXPECT_NEAR(ours->base, own.back(), 1e-5);
    }
  }
}

class EachTreeModel : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Classifier> classifier = fit_classifier(
      {.kind = GetParam(), .trees = 6, .tree_rate = 0.3}, two_clouds(200, 5, 1, 1), 1);
  Matrix rows = two_clouds(11, 5, 1, 2).rows;
};

INSTANTIATE_TEST_SUITE_P(, EachTreeModel,
                         testing::Values("lightgbm", "xgboost", "forest", "tree", "adaboost"),
                         [](const auto& test) { return test.param; });

TEST_P(EachTreeModel, HasTheValuesOfShapleysDefinition) {
  const auto nodes = dynamic_cast<const Forest&>(*classifier).nodes();
  const Matrix values = tree_shap(nodes, find_roots(nodes, 5), rows).values;
  EXPECT_NE(values, Matrix(rows.rows(), 5));
  for (size_t r = 0; r < rows.rows(); ++r) {
    EXPECT_THAT(values.row(r), Pointwise(FloatNear(1e-5), plain_shapley(nodes, rows.row(r))));
  }
}

TEST_P(EachTreeModel, HasContributionsThatAddUpToTheLogOdds) {
  const Contributions why = *classifier->contributions(rows);
  const std::vector<float> log_odds = classifier->log_odds(rows);
  for (size_t r = 0; r < rows.rows(); ++r) {
    const auto shares = why.values.row(r);
    EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), why.base), log_odds[r], 2e-3);
  }
}

}  // namespace
}  // namespace chainsift
