#pragma once

#include <vector>

#include "base/archive.h"
#include "base/matrix.h"
#include "base/random.h"

namespace chainsift {

// Weights that learn. Backward passes add to the gradient, and the optimiser clears it.
struct Parameter {
  Matrix value;
  Matrix gradient;

  Parameter() = default;
  Parameter(size_t rows, size_t cols) : value(rows, cols), gradient(rows, cols) {}
  // Uniform within 1 / sqrt(fan_in).
  Parameter(size_t rows, size_t cols, size_t fan_in, Random& random);
};

using Parameters = std::vector<Parameter*>;

inline Parameters operator+(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void save_parameters(const Parameters& parameters, Writer& writer);
// Into a network that already has the right shape.
void load_parameters(const Parameters& parameters, Reader& reader);

}  // namespace chainsift
