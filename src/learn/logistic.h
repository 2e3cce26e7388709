#pragma once

#include <string_view>

#include "learn/classifier.h"

namespace chainsift {

// Logistic regression with an L2 penalty on all but the intercept.
class Logistic final : public Classifier {
 public:
  static constexpr std::string_view kTag = "logistic";

  // A weight for each feature, then the intercept.
  explicit Logistic(std::vector<float> weights) : weights_(std::move(weights)) {}
  static std::unique_ptr<Classifier> fit(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t seed);
  static std::unique_ptr<Classifier> load(Reader& reader);

  size_t input_width() const override { return weights_.size() - 1; }
  std::vector<float> log_odds(const Matrix& rows) const override;
  void save(Writer& writer) const override;

 private:
  std::vector<float> weights_;
};

}  // namespace chainsift
