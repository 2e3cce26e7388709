#pragma once

#include <cstdint>
#include <vector>

#include "base/matrix.h"

namespace chainsift {

// The width of skip-gram's tables is a multiple of this.
constexpr size_t kSkipGramLanes = 8;

// Walks made ready for skip-gram with negative sampling. Each place in a walk is a lesson: the
// nodes around it learn to tell its node from a few random ones, which they share.
struct Lessons {
  struct Window {
    uint32_t begin;  // Places in `nodes`, around the lesson's own.
    uint32_t end;
  };

  std::vector<uint32_t> nodes;
  std::vector<Window> windows;
  std::vector<uint32_t> negatives;  // The same number for each place.
};

// One step of gradient descent for each lesson, in order.
void learn_lessons(const Lessons& lessons, float rate, Matrix& embeddings, Matrix& targets);

}  // namespace chainsift
