#include "learn/forest.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/tree_shap.h"

namespace chainsift {

Forest::Forest(size_t width, Sum sum, std::vector<TreeNode> nodes)
    : width_(width),
      sum_(sum),
      nodes_(std::move(nodes)),
      roots_(find_roots(nodes_, width)),
      plan_(plan_sweep(nodes_, roots_)) {}

std::unique_ptr<Classifier> Forest::load(Reader& reader) {
  const auto width = reader.value<uint32_t>();
  const auto sum = reader.value<Sum>();
  Reader::expect(sum <= Sum::kProbability);
  return std::make_unique<Forest>(width, sum, reader.array<TreeNode>());
}

void Forest::save(Writer& writer) const {
  writer.text(kTag);
  writer.value<uint32_t>(width_);
  writer.value(sum_);
  writer.array(nodes_);
}

float Forest::to_log_odds(float sum) const {
  return sum_ == Sum::kLogOdds ? sum : vote_log_odds(sum);
}

std::vector<float> Forest::log_odds(const Matrix& rows) const {
  check_width(rows);
  std::vector<float> sums = sum_leaves(nodes_, plan_, rows);
  for (float& sum : sums) sum = to_log_odds(sum);
  return sums;
}

std::optional<Contributions> Forest::contributions(const Matrix& rows) const {
  check_width(rows);
  Contributions result = tree_shap(nodes_, roots_, rows);
  if (sum_ == Sum::kLogOdds) return result;
  // Shares of a probability keep their proportions, and are stretched to add up in log-odds.
  for (size_t r = 0; r < rows.rows(); ++r) {
    const std::span<float> shares = result.values.row(r);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    const double step = std::copysign(std::max(std::abs(total), 1e-5), total);
    const double slope = (to_log_odds(result.base + step) - to_log_odds(result.base)) / step;
    for (float& share : shares) share *= slope;
  }
  result.base = to_log_odds(result.base);
  return result;
}

}  // namespace chainsift
