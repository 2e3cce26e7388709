#include "learn/lightgbm.h"

#include <LightGBM/c_api.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "learn/forest.h"

namespace chainsift {
namespace {

void check(int status) {
  if (status != 0) fail("LightGBM failed: {}", LGBM_GetLastError());
}

std::string parameters(const ClassifierSettings& settings, const Matrix& rows, uint64_t seed) {
  // The library's 20 examples a leaf would leave a few dozen examples with no split at all.
  const int leaf_examples = std::clamp<size_t>(rows.rows() / 10, 1, 20);
  // Sparse and row-wise histograms are summed by thread, so their bits depend on the threads.
  return fmt::format(
      "objective=binary verbosity=-1 deterministic=true force_col_wise=true "
      "is_enable_sparse=false use_missing=false seed={} num_threads={} learning_rate={} "
      "num_leaves={} max_depth={} min_data_in_leaf={} min_data_in_bin={} "
      "feature_fraction={} lambda_l2={} max_bin={}",
      mix(seed) >> 34, library_threads(rows), given_or(settings.tree_rate, 0.03),
      std::max(2, given_or(settings.tree_leaves, 50)), settings.tree_depth,
      given_or(settings.leaf_examples, leaf_examples), rows.rows() < 200 ? 1 : 3,
      given_or(settings.tree_feature_share, 1.0), settings.tree_l2, settings.tree_bins);
}

// The numbers on the first line `key=...` of a model's text.
std::vector<double> numbers(std::string_view text, std::string_view key) {
  text.remove_prefix(text.find(fmt::format("\n{}=", key)) + key.size() + 2);
  text = text.substr(0, text.find('\n'));
  std::vector<double> values;
  const char* end = text.data() + text.size();
  for (const char* next = text.data(); next < end; ++next) {
    next = std::from_chars(next, end, values.emplace_back()).ptr;
  }
  return values;
}

// The largest float that is at most `limit`, so that floats fall on the same side of both.
float round_down(double limit) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp(limit, -kLargest, kLargest));
  return nearest <= limit ? nearest : std::nextafter(nearest, -INFINITY);
}

std::vector<GrownNode> parse_tree(std::string_view text) {
  const auto features = numbers(text, "split_feature");
  const auto thresholds = numbers(text, "threshold");
  const auto lefts = numbers(text, "left_child");
  const auto rights = numbers(text, "right_child");
  const auto values = numbers(text, "leaf_value");
  const auto counts = numbers(text, "leaf_count");
  // A child below zero is a leaf's number, complemented.
  const auto child = [&](int code) { return code >= 0 ? code : int(features.size()) + ~code; };
  std::vector<GrownNode> tree;
  tree.reserve(features.size() + values.size());
  for (size_t i = 0; i < features.size(); ++i) {
    tree.emplace_back(child(lefts[i]), child(rights[i]), features[i], round_down(thresholds[i]));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    tree.push_back({.value = float(values[i]), .cover = std::max<float>(1, counts[i])});
  }
  return tree;
}

}  // namespace

LightGbm::LightGbm(const ClassifierSettings& settings, const Examples& examples, uint64_t seed)
    : dataset_(nullptr, LGBM_DatasetFree), booster_(nullptr, LGBM_BoosterFree) {
  const Matrix& rows = examples.rows;
  const std::string text = parameters(settings, rows, seed);
  check(LGBM_RegisterLogCallback([](const char*) {}));
  void* handle = nullptr;
  check(LGBM_DatasetCreateFromMat(rows.data(), C_API_DTYPE_FLOAT32, rows.rows(), rows.cols(), 1,
                                  text.c_str(), nullptr, &handle));
  dataset_.reset(handle);
  const std::vector<float> labels(examples.abnormal.begin(), examples.abnormal.end());
  check(LGBM_DatasetSetField(handle, "label", labels.data(), rows.rows(), C_API_DTYPE_FLOAT32));
  check(LGBM_DatasetSetField(handle, "weight", examples.weights.data(), rows.rows(),
                             C_API_DTYPE_FLOAT32));
  check(LGBM_BoosterCreate(dataset_.get(), text.c_str(), &handle));
  booster_.reset(handle);

  const int trees = given_or(settings.trees, 300);
  Progress progress("Growing trees", trees);
  for (int tree = 0, finished = 0; tree < trees && finished == 0; ++tree, progress.advance()) {
    check(LGBM_BoosterUpdateOneIter(handle, &finished));
  }
}

std::vector<TreeNode> LightGbm::nodes() const {
  std::string text(size_t{1} << 22, '\0');
  for (size_t room = 0; room < text.size();) {
    room = text.size();
    int64_t size = 0;
    check(LGBM_BoosterSaveModelToString(booster_.get(), 0, -1, 0, room, &size, text.data()));
    text.resize(size);
  }
  std::vector<TreeNode> nodes;
  for (size_t at = 0; (at = text.find("\nTree=", at + 1)) != std::string::npos;) {
    append_tree(parse_tree(std::string_view(text).substr(at)), nodes);
  }
  return nodes;
}

std::vector<double> LightGbm::predict(const Matrix& rows, int type, size_t width) const {
  std::vector<double> results(rows.rows() * width);
  const std::string text = fmt::format("num_threads={}", library_threads(rows));
  int64_t size = 0;
  check(LGBM_BoosterPredictForMat(booster_.get(), rows.data(), C_API_DTYPE_FLOAT32, rows.rows(),
                                  rows.cols(), 1, type, 0, -1, text.c_str(), &size,
                                  results.data()));
  return results;
}

std::vector<double> LightGbm::log_odds(const Matrix& rows) const {
  return predict(rows, C_API_PREDICT_RAW_SCORE, 1);
}

std::vector<double> LightGbm::contributions(const Matrix& rows) const {
  return predict(rows, C_API_PREDICT_CONTRIB, rows.cols() + 1);
}

std::unique_ptr<Classifier> fit_lightgbm(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t seed) {
  return std::make_unique<Forest>(examples.rows.cols(), Forest::Sum::kLogOdds,
                                  LightGbm(settings, examples, seed).nodes());
}

}  // namespace chainsift
