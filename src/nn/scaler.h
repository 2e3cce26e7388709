#pragma once

#include <vector>

#include "base/archive.h"
#include "base/matrix.h"

namespace chainsift {

// Brings each column to mean 0 and deviation 1, as networks and distances need.
class Scaler {
 public:
  // Heavy tails are first logged, and at last cut off at 8 deviations.
  enum class Tails : uint8_t { kKept, kTamed };

  Scaler(const Matrix& rows, Tails tails);
  explicit Scaler(Reader& reader);

  size_t width() const { return means_.size(); }
  void apply(Matrix& rows) const;
  void save(Writer& writer) const;

 private:
  Tails tails_;
  std::vector<float> means_;
  std::vector<float> scales_;  // 0 for a column that never varied.
};

}  // namespace chainsift
