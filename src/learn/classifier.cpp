#include "learn/classifier.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "learn/forest.h"
#include "learn/knn.h"
#include "learn/lightgbm.h"
#include "learn/logistic.h"
#include "learn/svm.h"
#include "learn/tree_models.h"

namespace chainsift {
namespace {

struct Kind {
  const char* name;
  std::unique_ptr<Classifier> (*fit)(const ClassifierSettings&, const Examples&, uint64_t seed);
};

constexpr Kind kKinds[] = {
    {"lightgbm", fit_lightgbm},  {"xgboost", fit_xgboost},   {"forest", fit_random_forest},
    {"tree", fit_decision_tree}, {"adaboost", fit_adaboost}, {"svm", Svm::fit},
    {"logistic", Logistic::fit}, {"knn", Knn::fit},
};

}  // namespace

Options ClassifierSettings::options() {
  std::vector<std::string> names;
  for (const Kind& known : kKinds) names.emplace_back(known.name);
  return {
      {"classifier", &kind, "The model that learns from the features", 0, 0, names},
      {"trees", &trees, "Number of trees (0: the classifier's own)", 0, 100'000},
      {"tree-rate", &tree_rate, "Learning rate of boosting (0: the classifier's own)", 0, 1},
      {"tree-leaves", &tree_leaves, "Most leaves in a tree (0: the classifier's own)", 0, 131'072},
      {"tree-depth", &tree_depth, "Most levels in a tree (0: the classifier's own)", 0, 1000},
      {"leaf-examples", &leaf_examples, "Fewest examples in a leaf (0: the classifier's own)", 0,
       1e6},
      {"tree-feature-share", &tree_feature_share,
       "Share of the features that a split chooses from (0: the classifier's own)", 0, 1},
      {"tree-l2", &tree_l2, "L2 penalty on boosted leaves (0: the classifier's own)", 0, 1e6},
      {"tree-bins", &tree_bins, "Most values of a feature that LightGBM tells apart", 2, 255},
      {"svm-c", &svm_c, "The SVM's cost of a mistake", 1e-6, 1e6},
      {"svm-gamma", &svm_gamma, "How fast the SVM's kernel falls with squared distance", 1e-12,
       1e6},
      {"svm-examples", &svm_examples, "Most examples that the SVM trains on; more are sampled", 10,
       1e7},
      {"logistic-c", &logistic_c, "Inverse of logistic regression's L2 penalty", 1e-6, 1e6},
      {"knn-neighbours", &knn_neighbours, "Nearest examples that vote", 1, 10'000},
  };
}

void Classifier::check_width(const Matrix& rows) const {
  if (rows.rows() > 0 && rows.cols() != input_width()) {
    fail("the classifier takes {} features, not {}", input_width(), rows.cols());
  }
}

float Classifier::vote_log_odds(float share) {
  constexpr double kDoubt = 1e-3;
  const double bounded = std::clamp(share, 0.0F, 1.0F);
  return std::log((bounded + kDoubt) / (1 - bounded + kDoubt));
}

float Classifier::finite_log_odds(double value) { return std::clamp(value, -1e30, 1e30); }

std::unique_ptr<Classifier> fit_classifier(const ClassifierSettings& settings,
                                           const Examples& examples, uint64_t seed) {
  check_examples(examples);
  for (const Kind& kind : kKinds) {
    if (settings.kind == kind.name) return kind.fit(settings, examples, seed);
  }
  fail<UsageError>("there is no classifier named '{}'", settings.kind);
}

std::unique_ptr<Classifier> load_classifier(Reader& reader) {
  const std::string tag = reader.text();
  if (tag == Svm::kTag) return Svm::load(reader);
  if (tag == Logistic::kTag) return Logistic::load(reader);
  if (tag == Knn::kTag) return Knn::load(reader);
  Reader::expect(tag == Forest::kTag);
  return Forest::load(reader);
}

}  // namespace chainsift
