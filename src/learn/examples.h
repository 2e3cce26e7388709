#pragma once

#include <array>
#include <cstdint>
#include <span>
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

bool all_finite(std::span<const float> values);

struct ExampleClass {
  std::vector<uint32_t> rows;
  double weight = 0;
};

// The normal class, then the abnormal one.
std::array<ExampleClass, 2> split_classes(const Examples& examples);

}  // namespace chainsift
