#pragma once

#include <string_view>

#include "learn/classifier.h"
#include "learn/points.h"

namespace chainsift {

// A support vector machine with the RBF kernel, trained by libsvm. Its margin stands for log-odds.
class Svm final : public Classifier {
 public:
  static constexpr std::string_view kTag = "svm";

  Svm(float gamma, float offset, SparseMatrix vectors, std::vector<float> coefficients);
  static std::unique_ptr<Classifier> fit(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t seed);
  static std::unique_ptr<Classifier> load(Reader& reader);

  size_t input_width() const override { return vectors_.rows().cols; }
  std::vector<float> log_odds(const Matrix& rows) const override;
  void save(Writer& writer) const override;

 private:
  float gamma_;
  float offset_;
  Points vectors_;
  std::vector<float> coefficients_;
};

}  // namespace chainsift
