#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace chainsift {

// Reserves room in a string or vector that one thread is about to fill. Without huge pages, page
// faults take a third of the time that a large JSON document needs.
template <class Container>
void reserve_in_huge_pages(Container& container, size_t count) {
  container.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t bytes = count * sizeof(typename Container::value_type);
  if (bytes < 4 * kHugePage) return;
  char* start = reinterpret_cast<char*>(container.data());
  const size_t skipped = kHugePage - reinterpret_cast<uintptr_t>(start) % kHugePage;
  madvise(start + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace chainsift
