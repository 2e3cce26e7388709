#pragma once

#include <string_view>

#include "learn/classifier.h"
#include "learn/points.h"

namespace chainsift {

// The nearest examples vote by weight. Those that tie for the last places share them.
class Knn final : public Classifier {
 public:
  static constexpr std::string_view kTag = "knn";

  // The examples that lie at one point.
  struct Voters {
    float count;
    float weight;
    float abnormal_weight;
  };

  Knn(uint32_t neighbours, SparseMatrix points, std::vector<Voters> voters);
  static std::unique_ptr<Classifier> fit(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t seed);
  static std::unique_ptr<Classifier> load(Reader& reader);

  size_t input_width() const override { return points_.rows().cols; }
  std::vector<float> log_odds(const Matrix& rows) const override;
  void save(Writer& writer) const override;

 private:
  float abnormal_share(std::span<const float> distances) const;

  uint32_t neighbours_;
  Points points_;
  std::vector<Voters> voters_;
};

}  // namespace chainsift
