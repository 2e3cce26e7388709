#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace chainsift {

// Leaves the `most` items of greatest size(item), greatest first.
template <class T, class Size>
void keep_largest(std::vector<T>& items, size_t most, Size size) {
  const auto end = items.begin() + std::min(most, items.size());
  std::ranges::partial_sort(items, end, std::greater(), size);
  items.erase(end, items.end());
}

}  // namespace chainsift
