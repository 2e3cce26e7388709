#include "base/buffer.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

namespace chainsift {

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = 2 << 20;
  const size_t before = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  if (bytes < before + kHugePage) return;
  ::madvise(static_cast<char*>(start) + before, bytes - before, MADV_HUGEPAGE);
#endif
}

std::shared_ptr<void> zeroed_memory(size_t bytes, Use use) {
  if (bytes < (1 << 20)) {
    void* memory = std::calloc(bytes > 0 ? bytes : 1, 1);
    if (memory == nullptr) throw std::bad_alloc();
    return {memory, std::free};
  }
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  if (use == Use::kDense) prefer_huge_pages(pages, bytes);
  return {pages, [bytes](void* start) { ::munmap(start, bytes); }};
}

}  // namespace chainsift
