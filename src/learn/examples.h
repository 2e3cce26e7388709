#pragma once

#include <cstdint>
#include <vector>

#include "base/matrix.h"

namespace chainsift {

// What a classifier learns from: a row, a class and a weight for each example. Values are finite.
struct Examples {
  Matrix rows;
  std::vector<uint8_t> abnormal;
  std::vector<float> weights;
};

// Throws Error unless the parts fit, values are finite, weights are positive and both classes
// occur.
void check_examples(const Examples& examples);

}  // namespace chainsift
