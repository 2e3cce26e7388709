#pragma once

#include "base/parallel.h"
#include "base/random.h"
#include "learn/examples.h"
#include "support/gradient_check.h"

namespace chainsift {

// Like adjacency rows: `share` of the cells hold small counts.
inline Matrix count_matrix(size_t rows, size_t cols, double share, Random& random) {
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = random.chance(share) ? 1 + random.below(4) : 0;
  return matrix;
}

// About a third are abnormal, and lie `gap` further along the first two features. The last feature
// is mostly zero, with ties.
inline Examples two_clouds(size_t count, size_t width, double gap, uint64_t seed) {
  Random random(seed);
  Examples examples{random_matrix(count, width, random), {}, std::vector<float>(count, 1)};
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
