#pragma once

#include <algorithm>

#include "base/column.h"

namespace chainsift {

// How a large buffer will be written. Dense ones ask for huge pages, which spare most page faults.
enum class Use : bool { kDense, kSparse };

std::shared_ptr<void> zeroed_memory(size_t bytes, Use use);

void prefer_huge_pages(void* start, size_t bytes);

// Like reserve(), but doubling, and on huge pages when large.
template <class Container>
void reserve_more(Container& items, size_t more) {
  if (items.size() + more <= items.capacity()) return;
  Container larger;
  larger.reserve(items.size() + std::max(items.size(), more));
  prefer_huge_pages(larger.data(), larger.capacity() * sizeof items[0]);
  larger.assign(items.begin(), items.end());
  items = std::move(larger);
}

// An array that starts as zero bytes. Pages that are never written cost nothing, and the others are
// first touched by the threads that fill them. Copies share the values.
template <class T>
class Buffer : public std::span<T> {
 public:
  Buffer() = default;
  explicit Buffer(size_t size, Use use = Use::kDense)
      : Buffer(zeroed_memory(size * sizeof(T), use), size) {}

  Column<T> column() const { return {*this, owner_}; }

 private:
  Buffer(std::shared_ptr<void> owner, size_t size)
      : std::span<T>(static_cast<T*>(owner.get()), size), owner_(std::move(owner)) {}

  std::shared_ptr<void> owner_;
};

}  // namespace chainsift
