#include "learn/tree_models.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "learn/forest.h"
#include "learn/xgboost.h"

namespace chainsift {
namespace {

double library_seed(Random& random) { return random.below(uint64_t{1} << 31); }

// The library drops gains below a fixed size, so the weights' own scale must not matter.
std::vector<float> with_mean_one(std::vector<float> weights) {
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / weights.size();
  for (float& weight : weights) weight /= mean;
  return weights;
}

XgBoost::Settings tree_limits(const ClassifierSettings& settings, int depth) {
  return {{"max_depth", given_or(settings.tree_depth, depth)},
          {"min_child_weight", given_or<double>(settings.leaf_examples, 1e-4)}};
}

// Appends a tree, with each leaf's value changed by `change`.
template <class Change>
void append_changed(std::span<const TreeNode> tree, std::vector<TreeNode>& nodes, Change change) {
  const uint32_t root = nodes.size();
  for (TreeNode node : tree) {
    if (node.is_leaf()) {
      node.value = change(node.value);
    } else {
      node.right += root;
    }
    nodes.push_back(node);
  }
}

}  // namespace

std::unique_ptr<Classifier> fit_xgboost(const ClassifierSettings& settings,
                                        const Examples& examples, uint64_t seed) {
  const auto [normal, abnormal] = split_classes(examples);
  const double prior =
      std::clamp(abnormal.weight / (abnormal.weight + normal.weight), 1e-6, 1 - 1e-6);
  const double share = given_or(settings.tree_feature_share, 1.0);
  // Bins blur features that span many orders of magnitude, and save little on a few features.
  const bool exact = share * examples.rows.cols() <= 16;
  Random random(seed);
  std::vector<TreeNode> nodes = XgBoost(examples.rows)
                                    .boost(examples, prior, given_or(settings.trees, 100), exact,
                                           {{"max_depth", given_or(settings.tree_depth, 20)},
                                            {"eta", given_or(settings.tree_rate, 0.01)},
                                            {"lambda", given_or(settings.tree_l2, 1.0)},
                                            {"colsample_bylevel", share},
                                            {"seed", library_seed(random)}});
  nodes.push_back({.value = static_cast<float>(std::log(prior / (1 - prior))), .cover = 1});
  return std::make_unique<Forest>(examples.rows.cols(), Forest::Sum::kLogOdds, std::move(nodes));
}

std::unique_ptr<Classifier> fit_decision_tree(const ClassifierSettings& settings,
                                              const Examples& examples, uint64_t /*seed*/) {
  return std::make_unique<Forest>(
      examples.rows.cols(), Forest::Sum::kProbability,
      XgBoost(examples.rows)
          .grow(examples.abnormal, with_mean_one(examples.weights), tree_limits(settings, 100)));
}

std::unique_ptr<Classifier> fit_random_forest(const ClassifierSettings& settings,
                                              const Examples& examples, uint64_t seed) {
  const size_t count = examples.rows.rows();
  const size_t width = examples.rows.cols();
  const std::vector<float> weights = with_mean_one(examples.weights);
  std::vector<std::vector<TreeNode>> trees(given_or(settings.trees, 100));
  Progress progress("Growing trees", trees.size());
  // A tree depends on its own number alone, so here the pieces may follow the threads.
  const size_t piece = piece_count(trees.size(), thread_count());
  parallel_for(trees.size(), piece, [&](size_t begin, size_t end) {
    XgBoost library(examples.rows);
    for (size_t t = begin; t < end; ++t, progress.advance()) {
      Random random(seed, t);
      std::vector<float> drawn(count);
      for (size_t i = 0; i < count; ++i) {
        const size_t r = random.below(count);
        drawn[r] += weights[r];
      }
      XgBoost::Settings limits = tree_limits(settings, 100);
      limits.emplace_back("seed", library_seed(random));
      limits.emplace_back("colsample_bylevel", given_or(settings.tree_feature_share,
                                                        std::min(1.0, 1.0001 / std::sqrt(width))));
      trees[t] = library.grow(examples.abnormal, drawn, limits);
    }
  });
  std::vector<TreeNode> nodes;
  for (const auto& tree : trees) {
    append_changed(tree, nodes, [&](float share) { return share / trees.size(); });
  }
  return std::make_unique<Forest>(width, Forest::Sum::kProbability, std::move(nodes));
}

// Freund and Schapire's AdaBoost on stumps, with a learning rate.
std::unique_ptr<Classifier> fit_adaboost(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t /*seed*/) {
  const size_t width = examples.rows.cols();
  const int rounds = given_or(settings.trees, 100);
  XgBoost library(examples.rows);
  std::vector<float> weights = examples.weights;
  std::vector<TreeNode> nodes;
  Progress progress("Growing trees", rounds);
  for (int round = 0; round < rounds; ++round, progress.advance()) {
    weights = with_mean_one(std::move(weights));
    const auto tree = library.grow(examples.abnormal, weights, tree_limits(settings, 1));
    const auto shares = Forest(width, Forest::Sum::kLogOdds, tree).log_odds(examples.rows);
    const auto is_wrong = [&](size_t r) {
      return (shares[r] > 0.5F) != (examples.abnormal[r] != 0);
    };
    double error = 0;
    for (size_t r = 0; r < weights.size(); ++r) error += is_wrong(r) ? weights[r] : 0;
    error = std::clamp(error / weights.size(), 1e-9, 0.5);
    const double say = given_or(settings.tree_rate, 0.001) * std::log((1 - error) / error);
    append_changed(tree, nodes, [&](float share) { return share > 0.5F ? say : -say; });
    for (size_t r = 0; r < weights.size(); ++r) weights[r] *= is_wrong(r) ? std::exp(say) : 1;
  }
  return std::make_unique<Forest>(width, Forest::Sum::kLogOdds, std::move(nodes));
}

}  // namespace chainsift
