#include "nn/scaler.h"

#include <algorithm>
#include <cmath>

#include "nn/activation.h"

namespace chainsift {

Scaler::Scaler(const Matrix& rows, Tails tails)
    : tails_(tails), means_(rows.cols()), scales_(rows.cols()) {
  // Welford's sums, in which a constant column has a deviation of exactly zero.
  std::vector<double> means(width());
  std::vector<double> squares(width());
  std::vector<float> row;
  for (size_t r = 0; r < rows.rows(); ++r) {
    row.assign(rows.row(r).begin(), rows.row(r).end());
    if (tails_ == Tails::kTamed) signed_log(row);
    const double share = 1 / static_cast<double>(r + 1);
    for (size_t c = 0; c < width(); ++c) {
      const double offset = row[c] - means[c];
      means[c] += offset * share;
      squares[c] += offset * (row[c] - means[c]);
    }
  }
  for (size_t c = 0; c < width(); ++c) {
    means_[c] = static_cast<float>(means[c]);
    const double deviation = std::sqrt(squares[c] / static_cast<double>(rows.rows()));
    scales_[c] = deviation > 1e-30 ? static_cast<float>(1 / deviation) : 0;
  }
}

Scaler::Scaler(Reader& reader)
    : tails_(reader.value<Tails>()), means_(reader.array<float>()), scales_(reader.array<float>()) {
  Reader::expect(tails_ <= Tails::kTamed && means_.size() == scales_.size());
}

void Scaler::apply(Matrix& rows) const {
  if (tails_ == Tails::kTamed) signed_log(rows.values());
  const float limit = tails_ == Tails::kTamed ? 8 : 1e15F;
  for (size_t r = 0; r < rows.rows(); ++r) {
    float* row = rows.row(r).data();
#pragma omp simd
    for (size_t c = 0; c < width(); ++c) {
      const float scaled = (row[c] - means_[c]) * scales_[c];
      const float capped = scaled < limit ? scaled : limit;
      row[c] = capped > -limit ? capped : -limit;
    }
  }
}

void Scaler::save(Writer& writer) const {
  writer.value(tails_);
  writer.array(means_);
  writer.array(scales_);
}

}  // namespace chainsift
