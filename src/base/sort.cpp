#include "base/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace chainsift {
namespace {

template <class Key>
void sort_ascending(std::span<Key> keys) {
  if (std::ranges::is_sorted(keys)) return;
  if (keys.size() <= 4) return std::sort(keys.begin(), keys.end());
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
}

}  // namespace

void sort_keys(std::span<uint32_t> keys) { sort_ascending(keys); }
void sort_keys(std::span<uint64_t> keys) { sort_ascending(keys); }
void sort_keys(std::span<double> keys) { sort_ascending(keys); }

}  // namespace chainsift
