#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "learn/examples.h"
#include "learn/tree.h"

namespace chainsift {

// Training rows that XGBoost holds and grows trees on. It works on the calling thread, since its
// sums depend on the number of threads.
class XgBoost {
 public:
  using Settings = std::vector<std::pair<std::string, double>>;

  explicit XgBoost(const Matrix& rows);

  // Logistic boosting that starts from the chance `prior`, which the trees do not include.
  // `exact` tries every split, and not only those between the bins of a histogram.
  std::vector<TreeNode> boost(const Examples& examples, double prior, int trees, bool exact,
                              const Settings& settings);

  // One tree whose splits lower Gini impurity most, and whose leaves are the abnormal share of
  // their weight. Rows of weight zero are left out.
  std::vector<TreeNode> grow(std::span<const uint8_t> abnormal, std::span<const float> weights,
                             const Settings& settings);

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  Handle start(const char* objective, bool exact, const Settings& settings) const;
  std::vector<TreeNode> read_trees(const Handle& booster) const;

  Handle rows_;
  bool sparse_;  // The rows are counts that are mostly zero, and only the others were handed over.
};

}  // namespace chainsift
