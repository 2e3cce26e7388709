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

}  // namespace chainsift
