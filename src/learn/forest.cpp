#include "learn/forest.h"

#include <algorithm>
#include <cmath>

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

}  // namespace chainsift
