#pragma once

#include "base/parallel.h"
#include "base/random.h"
#include "learn/examples.h"

namespace chainsift {

inline Matrix normal_matrix(size_t rows, size_t cols, Random& random) {
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = static_cast<float>(random.normal());
  return matrix;
}

// About a third are abnormal, and lie `gap` further along the first two features. The last feature
// is mostly zero, with ties.
inline Examples two_clouds(size_t count, size_t width, double gap, uint64_t seed) {
  Random random(seed);
  Examples examples{normal_matrix(count, width, random), {}, std::vector<float>(count, 1)};
  for (size_t r = 0; r < count; ++r) {
    const bool abnormal = r % 3 == 0;
    examples.abnormal.push_back(abnormal);
    if (abnormal) examples.rows(r, 0) += gap;
    if (abnormal) examples.rows(r, 1) += gap;
    examples.rows(r, width - 1) = random.chance(abnormal ? 0.3 : 0.1) ? 1 + random.below(3) : 0;
  }
  return examples;
}

template <class Work>
auto on_threads(int threads, const Work& work) {
  set_thread_count(threads);
  auto result = work();
  set_thread_count(0);
  return result;
}

}  // namespace chainsift
