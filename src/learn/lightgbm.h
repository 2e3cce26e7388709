#pragma once

#include <memory>
#include <string>
#include <vector>

#include "learn/classifier.h"
#include "learn/tree.h"

namespace chainsift {

// Trees that LightGBM has grown and still holds.
class LightGbm {
 public:
  LightGbm(const ClassifierSettings& settings, const Examples& examples, uint64_t seed);

  std::vector<TreeNode> nodes() const;
  // The library's own answers, against which ours are checked and timed.
  std::vector<double> log_odds(const Matrix& rows) const;
  std::vector<double> contributions(const Matrix& rows) const;

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  std::vector<double> predict(const Matrix& rows, int type, size_t width) const;

  Handle dataset_;
  Handle booster_;
};

std::unique_ptr<Classifier> fit_lightgbm(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t seed);

}  // namespace chainsift
