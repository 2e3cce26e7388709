#include "learn/xgboost.h"

#include <simdjson.h>
#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/progress.h"
#include "learn/sparse.h"

namespace chainsift {
namespace {

void check(int status) {
  if (status != 0) fail("XGBoost failed: {}", XGBGetLastError());
}

// NumPy's array interface, in which the library takes its data.
template <class T>
std::string array_of(const T* values, const std::string& shape) {
  return fmt::format(R"({{"data":[{},true],"shape":[{}],"typestr":"<{}{}","version":3}})",
                     reinterpret_cast<uintptr_t>(values), shape,
                     std::is_floating_point_v<T> ? 'f' : 'u', sizeof(T));
}

template <class T>
std::string array_of(const std::vector<T>& values) {
  return array_of(values.data(), std::to_string(values.size()));
}

std::vector<double> numbers(simdjson::dom::element tree, const char* key) {
  std::vector<double> values;
  for (const double value : tree[key].get_array()) values.push_back(value);
  return values;
}

bool is_sparse_counts(std::span<const float> values) {
  const size_t entries = values.size() - std::ranges::count(values, 0.0F);
  return entries > 0 && is_mostly_zero(entries, values.size()) &&
         std::ranges::none_of(values, [](float value) { return value < 0; });
}

}  // namespace

XgBoost::XgBoost(const Matrix& rows)
    : rows_(nullptr, XGDMatrixFree), sparse_(is_sparse_counts(rows.values())) {
  constexpr const char* kConfig = R"({"missing":NaN,"nthread":1})";
  check(XGBSetGlobalConfig(R"({"verbosity":0})"));
  void* handle = nullptr;
  if (sparse_) {
    const SparseMatrix sparse = to_sparse(rows);
    check(XGDMatrixCreateFromCSR(array_of(sparse.starts).c_str(), array_of(sparse.columns).c_str(),
                                 array_of(sparse.values).c_str(), rows.cols(), kConfig, &handle));
  } else {
    const std::string shape = fmt::format("{},{}", rows.rows(), rows.cols());
    check(XGDMatrixCreateFromDense(array_of(rows.data(), shape).c_str(), kConfig, &handle));
  }
  rows_.reset(handle);
}

XgBoost::Handle XgBoost::start(const char* objective, bool exact, const Settings& settings) const {
  void* rows = rows_.get();
  void* handle = nullptr;
  check(XGBoosterCreate(&rows, 1, &handle));
  Handle booster(handle, XGBoosterFree);
  check(XGBoosterSetParam(handle, "nthread", "1"));
  check(XGBoosterSetParam(handle, "objective", objective));
  check(XGBoosterSetParam(handle, "tree_method", exact ? "exact" : "hist"));
  // The zeros that were left out must go where zeros would.
  if (sparse_) check(XGBoosterSetParam(handle, "default_direction", "left"));
  for (const auto& [name, value] : settings) {
    check(XGBoosterSetParam(handle, name.c_str(), fmt::format("{}", value).c_str()));
  }
  return booster;
}

std::vector<TreeNode> XgBoost::read_trees(const Handle& booster) const {
  bst_ulong size = 0;
  const char* text = nullptr;
  check(XGBoosterSaveModelToBuffer(booster.get(), R"({"format":"json"})", &size, &text));
  simdjson::dom::parser parser;
  const simdjson::dom::array trees =
      parser.parse(text, size).at_pointer("/learner/gradient_booster/model/trees");
  std::vector<TreeNode> nodes;
  for (const simdjson::dom::element tree : trees) {
    const auto lefts = numbers(tree, "left_children");
    const auto rights = numbers(tree, "right_children");
    const auto features = numbers(tree, "split_indices");
    const auto values = numbers(tree, "split_conditions");
    const auto covers = numbers(tree, "sum_hessian");
    std::vector<GrownNode> grown;
    for (size_t i = 0; i < lefts.size(); ++i) {
      auto value = static_cast<float>(values[i]);
      // The library sends left what is below a split's value, and we what is not above it.
      if (lefts[i] >= 0)
        value = std::max(std::nextafter(value, -INFINITY), sparse_ ? 0 : -INFINITY);
      grown.emplace_back(lefts[i], rights[i], features[i], value, std::max(covers[i], 1e-6));
    }
    append_tree(grown, nodes);
  }
  return nodes;
}

std::vector<TreeNode> XgBoost::boost(const Examples& examples, double prior, int trees, bool exact,
                                     const Settings& settings) {
  const std::vector<float> labels(examples.abnormal.begin(), examples.abnormal.end());
  check(XGDMatrixSetInfoFromInterface(rows_.get(), "label", array_of(labels).c_str()));
  check(XGDMatrixSetInfoFromInterface(rows_.get(), "weight", array_of(examples.weights).c_str()));
  Settings all = settings;
  all.emplace_back("base_score", prior);
  const Handle booster = start("binary:logistic", exact || sparse_, all);
  Progress progress("Growing trees", trees);
  for (int tree = 0; tree < trees; ++tree, progress.advance()) {
    check(XGBoosterUpdateOneIter(booster.get(), tree, rows_.get()));
  }
  return read_trees(booster);
}

std::vector<TreeNode> XgBoost::grow(std::span<const uint8_t> abnormal,
                                    std::span<const float> weights, const Settings& settings) {
  // On classes of 0 and 1, a split's gain in squared error is its gain in Gini impurity.
  std::vector<float> slopes(weights.size());
  std::vector<float> curvatures(weights.size());
  for (size_t r = 0; r < weights.size(); ++r) {
    slopes[r] = abnormal[r] != 0 ? -weights[r] : 0;
    curvatures[r] = weights[r] > 0 ? weights[r] : -1;  // The library's mark for a row left out.
  }
  Settings all = settings;
  all.insert(all.end(), {{"eta", 1}, {"lambda", 0}, {"base_score", 0}});
  const Handle booster = start("reg:squarederror", true, all);
  check(XGBoosterTrainOneIter(booster.get(), rows_.get(), 0, array_of(slopes).c_str(),
                              array_of(curvatures).c_str()));
  return read_trees(booster);
}

}  // namespace chainsift
