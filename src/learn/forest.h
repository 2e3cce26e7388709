#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "learn/classifier.h"
#include "learn/tree.h"
#include "learn/tree_scoring.h"

namespace chainsift {

// Every tree model, whichever library grew it: a sum of one leaf from each tree.
class Forest final : public Classifier {
 public:
  static constexpr std::string_view kTag = "forest";
  enum class Sum : uint8_t { kLogOdds, kProbability };

  // `nodes` holds one tree after another. Throws Error when they are not well-formed trees.
  Forest(size_t width, Sum sum, std::vector<TreeNode> nodes);
  static std::unique_ptr<Classifier> load(Reader& reader);

  size_t input_width() const override { return width_; }
  std::vector<float> log_odds(const Matrix& rows) const override;
  std::optional<Contributions> contributions(const Matrix& rows) const override;
  void save(Writer& writer) const override;

  std::span<const TreeNode> nodes() const { return nodes_; }

 private:
  float to_log_odds(float sum) const;

  size_t width_;
  Sum sum_;
  std::vector<TreeNode> nodes_;
  std::vector<uint32_t> roots_;
  SweepPlan plan_;
};

}  // namespace chainsift
