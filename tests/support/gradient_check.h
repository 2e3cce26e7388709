#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "base/matrix.h"
#include "base/random.h"

namespace chainsift {

inline Matrix random_matrix(size_t rows, size_t cols, Random& random) {
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = static_cast<float>(random.normal());
  return matrix;
}

inline double dot(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (size_t i = 0; i < a.values().size(); ++i) sum += double{a.data()[i]} * b.data()[i];
  return sum;
}

// Compares a gradient with finite differences of the loss. A step may cross a ReLU's corner, so
// the closest of several steps, to one side or both, counts.
inline void expect_gradient(std::span<float> values, std::span<const float> gradient,
                            const std::function<double()>& loss) {
  ASSERT_EQ(values.size(), gradient.size());
  float largest = 0;
  for (const float slope : gradient) largest = std::max(largest, std::abs(slope));
  ASSERT_GT(largest, 1e-3) << "a gradient of zero would show nothing";
  const double here = loss();
  for (size_t i = 0; i < values.size(); ++i) {
    const float kept = values[i];
    double error = INFINITY;
    for (const float step : {1e-2F, 2e-3F, 3e-4F}) {
      values[i] = kept + step;
      const double ahead = (loss() - here) / step;
      values[i] = kept - step;
      const double behind = (here - loss()) / step;
      for (const double slope : {ahead, behind, (ahead + behind) / 2}) {
        error = std::min(error, std::abs(slope - gradient[i]));
      }
    }
    values[i] = kept;
    ASSERT_LT(error, 1e-4 + 3e-3 * largest) << "at value " << i << ", gradient " << gradient[i];
  }
}

}  // namespace chainsift
