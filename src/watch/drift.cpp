#include "watch/drift.h"

#include <cmath>

namespace chainsift {
namespace {

constexpr double kLeastRows = 200;
constexpr double kRemembered = 5000;
// An empty bin would make the index infinite.
constexpr double kLeastShare = 0.001;

}  // namespace

Drift::Drift(const Model& model)
    : reference_(model.reference), features_(model.pipeline.features()) {
  for (const Deciles& column : reference_.columns) counts_.emplace_back(column.shares.size());
}

void Drift::add(const Matrix& rows) {
  const auto added = static_cast<double>(rows.rows());
  const double kept = std::exp(-added / kRemembered);
  for (size_t c = 0; c < counts_.size(); ++c) {
    for (double& count : counts_[c]) count *= kept;
    for (size_t r = 0; r < rows.rows(); ++r) ++counts_[c][reference_.columns[c].bin_of(rows(r, c))];
  }
  total_ = total_ * kept + added;
}

std::vector<std::pair<std::string, double>> Drift::indexes() const {
  std::vector<std::pair<std::string, double>> all;
  for (size_t c = 0; c < counts_.size() && total_ >= kLeastRows; ++c) {
    double index = 0;
    for (size_t bin = 0; bin < counts_[c].size(); ++bin) {
      const double now = std::max(counts_[c][bin] / total_, kLeastShare);
      const double then = std::max<double>(reference_.columns[c].shares[bin], kLeastShare);
      index += (now - then) * std::log(now / then);
    }
    all.emplace_back(c < features_.size() ? features_[c].name : "score", index);
  }
  return all;
}

}  // namespace chainsift
