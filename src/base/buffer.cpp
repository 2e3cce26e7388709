#include "base/buffer.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace chainsift {

std::shared_ptr<void> zeroed_memory(size_t bytes, [[maybe_unused]] Use use) {
  if (bytes < (1 << 20)) {
    void* memory = std::calloc(bytes > 0 ? bytes : 1, 1);
    if (memory == nullptr) throw std::bad_alloc();
    return {memory, std::free};
  }
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (use == Use::kDense) ::madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  return {pages, [bytes](void* start) { ::munmap(start, bytes); }};
}

}  // namespace chainsift
