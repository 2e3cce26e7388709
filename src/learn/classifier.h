#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/options.h"
#include "learn/examples.h"

namespace chainsift {

struct ClassifierSettings {
  std::string kind = "lightgbm";
  // For the tree models. 0 stands for the kind's own value.
  int trees = 0;
  double tree_rate = 0;
  int tree_leaves = 0;
  int tree_depth = 0;
  int leaf_examples = 0;
  double tree_feature_share = 0;
  double tree_l2 = 0;
  int tree_bins = 255;

  double svm_c = 1;
  double svm_gamma = 0.001;
  int svm_examples = 30'000;
  double logistic_c = 1;
  int knn_neighbours = 6;

  Options options();
};

// Why each row has its log-odds: `base` plus the sum of its row of `values`, a column a feature.
struct Contributions {
  float base = 0;
  Matrix values;
};

class Classifier {
 public:
  virtual ~Classifier() = default;

  virtual size_t input_width() const = 0;
  // The log-odds that each row is abnormal, by the classifier's own lights: finite, and above 0
  // where it would itself say "abnormal". A row's value does not depend on the other rows.
  virtual std::vector<float> log_odds(const Matrix& rows) const = 0;
  // Exact Shapley values, from the tree models only.
  virtual std::optional<Contributions> contributions(const Matrix& /*rows*/) const { return {}; }
  virtual void save(Writer& writer) const = 0;

 protected:
  void check_width(const Matrix& rows) const;
  // For models whose answer is a share of votes, which may be all or none.
  static float vote_log_odds(float share);
  static float finite_log_odds(double value);
};

// The same examples and seed give the same classifier on any number of threads.
std::unique_ptr<Classifier> fit_classifier(const ClassifierSettings& settings,
                                           const Examples& examples, uint64_t seed);
std::unique_ptr<Classifier> load_classifier(Reader& reader);

}  // namespace chainsift
