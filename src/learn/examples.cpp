#include "learn/examples.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace chainsift {

bool all_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
}

void check_examples(const Examples& examples) {
  const size_t count = examples.rows.rows();
  if (examples.abnormal.size() != count || examples.weights.size() != count) {
    fail("each example needs one class and one weight");
  }
  const size_t normal = std::ranges::count(examples.abnormal, 0);
  if (normal == 0 || normal == count) {
    fail("learning needs both classes, but there are {} abnormal and {} normal examples",
         count - normal, normal);
  }
  if (examples.rows.cols() == 0) fail("the examples have no features to learn from");
  if (!all_finite(examples.rows.values())) {
    fail("an example has a feature that is not a finite number");
  }
  if (!std::ranges::all_of(examples.weights, [](float x) { return std::isfinite(x) && x > 0; })) {
    fail("an example's weight is not a positive number");
  }
}

std::array<ExampleClass, 2> split_classes(const Examples& examples) {
  std::array<ExampleClass, 2> classes;
  for (uint32_t r = 0; r < examples.rows.rows(); ++r) {
    ExampleClass& own = classes[examples.abnormal[r] != 0];
    own.rows.push_back(r);
    own.weight += examples.weights[r];
  }
  return classes;
}

}  // namespace chainsift
