#include "learn/knn.h"

#include <algorithm>
#include <cmath>

namespace chainsift {

Knn::Knn(uint32_t neighbours, SparseMatrix points, std::vector<Voters> voters)
    : neighbours_(neighbours), points_(std::move(points)), voters_(std::move(voters)) {}

std::unique_ptr<Classifier> Knn::fit(const ClassifierSettings& settings, const Examples& examples,
                                     uint64_t /*seed*/) {
  const DistinctRows distinct = distinct_rows(examples.rows);
  std::vector<Voters> voters(distinct.firsts.size());
  for (size_t r = 0; r < examples.rows.rows(); ++r) {
    Voters& here = voters[distinct.groups[r]];
    here.count += 1;
    here.weight += examples.weights[r];
    if (examples.abnormal[r] != 0) here.abnormal_weight += examples.weights[r];
  }
  return std::make_unique<Knn>(settings.knn_neighbours,
                               to_sparse(take_rows(examples.rows, distinct.firsts)),
                               std::move(voters));
}

std::unique_ptr<Classifier> Knn::load(Reader& reader) {
  const auto neighbours = reader.value<uint32_t>();
  SparseMatrix points = SparseMatrix::load(reader);
  auto voters = reader.array<Voters>();
  Reader::expect(neighbours > 0 && !voters.empty() && voters.size() == points.rows());
  for (const auto [count, weight, abnormal] : voters) {
    Reader::expect(std::isfinite(count + weight) && count >= 1 && weight > 0 && abnormal >= 0 &&
                   abnormal <= weight);
  }
  return std::make_unique<Knn>(neighbours, std::move(points), std::move(voters));
}

void Knn::save(Writer& writer) const {
  writer.text(kTag);
  writer.value(neighbours_);
  points_.rows().save(writer);
  writer.array(voters_);
}

float Knn::abnormal_share(std::span<const float> distances) const {
  const std::vector<uint32_t> found = nearest(distances, neighbours_);
  double places = neighbours_;
  double weight = 0;
  double abnormal = 0;
  for (size_t i = 0; i < found.size() && places > 0;) {
    const size_t first = i;
    double tied = 0;
    for (; i < found.size() && distances[found[i]] == distances[found[first]]; ++i) {
      tied += voters_[found[i]].count;
    }
    const double share = std::min(1.0, places / tied);
    for (size_t j = first; j < i; ++j) {
      weight += share * voters_[found[j]].weight;
      abnormal += share * voters_[found[j]].abnormal_weight;
    }
    places -= tied;
  }
  return abnormal / weight;
}

std::vector<float> Knn::log_odds(const Matrix& rows) const {
  check_width(rows);
  return points_.summarise(rows, [&](std::span<const float> distances) {
    return vote_log_odds(abnormal_share(distances));
  });
}

}  // namespace chainsift
