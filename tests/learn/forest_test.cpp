#include "learn/forest.h"

#include <cmath>

#include "learn/lightgbm.h"
#include "learn/tables.h"
#include "support/files.h"

namespace chainsift {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// The training rows, then rows that lie on and just beside each threshold.
Matrix with_edge_rows(Matrix rows, std::span<const TreeNode> nodes) {
  const size_t count = rows.rows();
  Random random(1);
  rows.resize(count + 600, rows.cols());
  for (size_t r = count; r < rows.rows(); ++r) {
    for (int edit = 0; edit < 40; ++edit) {
      const TreeNode& node = nodes[random.below(nodes.size())];
      if (node.is_leaf() || std::abs(node.value) < 1e-30) continue;
      rows(r, node.feature) = random.chance(0.5) ? node.value : std::nextafter(node.value, 99.0F);
    }
  }
  return rows;
}

TEST(Forest, ScoresAsLightGbmDoes) {
  const Examples examples = two_clouds(1500, 7, 1, 1);
  for (const int leaves : {2, 50, 256, 600}) {
    const LightGbm library({.trees = 12, .tree_leaves = leaves, .leaf_examples = 1}, examples, 1);
    const Forest forest(7, Forest::Sum::kLogOdds, library.nodes());
    const Matrix rows = with_edge_rows(examples.rows, forest.nodes());
    EXPECT_THAT(forest.log_odds(rows), Pointwise(FloatNear(1e-5), library.log_odds(rows)));
    EXPECT_EQ(forest.nodes()[0].cover, 1500);
  }
}

TEST(Forest, ScoresWideRowsAsLightGbmDoes) {
  for (const size_t width : {16, 37}) {
    const Examples examples = two_clouds(1500, width, 1, 1);
    const LightGbm library({.trees = 30, .tree_feature_share = 0.2}, examples, 1);
    const Forest forest(width, Forest::Sum::kLogOdds, library.nodes());
    EXPECT_THAT(forest.log_odds(examples.rows),
                Pointwise(FloatNear(1e-5), library.log_odds(examples.rows)));
  }
}

// A lone row is walked. Two features have more thresholds than one byte can rank, and one has few.
TEST(Forest, SweepsManyRowsAsItWalksOne) {
  Random random(1);
  std::vector<TreeNode> nodes;
  const auto draw = [&] { return static_cast<float>(random.uniform()); };
  for (const int leaves : {1, 2, 33, 100, 129, 256, 256, 256, 256, 257, 900, 5000}) {
    std::vector<GrownNode> tree(2 * leaves - 1, {.cover = 1});
    for (GrownNode& node : tree) node.value = draw();
    for (int i = 0; i + 1 < leaves; ++i) {
      tree[i] = {2 * i + 1, 2 * i + 2, static_cast<uint32_t>(i < 2 ? 2 : random.below(2)), draw()};
    }
    append_tree(tree, nodes);
  }
  const Forest forest(3, Forest::Sum::kLogOdds, nodes);
  const Matrix rows = with_edge_rows(Matrix(1, 3), nodes);
  const std::vector<float> swept = forest.log_odds(rows);
  for (uint32_t r = 0; r < rows.rows(); ++r) {
    ASSERT_EQ(swept[r], forest.log_odds(take_rows(rows, std::array{r}))[0]) << r;
  }
}

TEST(Forest, RefusesNodesThatAreNotTrees) {
  const TreeNode leaf{0, 0, 1, 1};
  const auto build = [](const std::vector<TreeNode>& nodes) {
    return [=] { Forest(2, Forest::Sum::kLogOdds, nodes); };
  };
  EXPECT_NO_THROW(build({{1, 2, 0, 2}, leaf, leaf, leaf})());
  EXPECT_THAT(build({}), fails_with("damaged"));
  EXPECT_THAT(build({{2, 2, 0, 2}, leaf, leaf}), fails_with("damaged"));
  EXPECT_THAT(build({{1, 1, 0, 2}, leaf, leaf}), fails_with("damaged"));
  EXPECT_THAT(build({{1, 2, 0, 2}, leaf}), fails_with("damaged"));
  EXPECT_THAT(build({{1, 2, NAN, 2}, leaf, leaf}), fails_with("damaged"));
  EXPECT_THAT(build({{0, 0, INFINITY, 1}}), fails_with("damaged"));
  EXPECT_THAT(build({{0, 0, 1, 0}}), fails_with("damaged"));
}

}  // namespace
}  // namespace chainsift
