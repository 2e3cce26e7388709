#pragma once

#include <cstddef>
#include <span>

namespace chainsift {

// Calls `work` on each run of neighbours that belong together.
template <class T, class Together, class Work>
void each_run(std::span<T> items, Together together, Work work) {
  for (size_t begin = 0, end = 1; begin < items.size(); begin = end++) {
    while (end < items.size() && together(items[end - 1], items[end])) ++end;
    work(items.subspan(begin, end - begin));
  }
}

}  // namespace chainsift
