#pragma once

#include "base/column.h"

namespace chainsift {

// How a large buffer will be written. Dense ones ask for huge pages, which spare most page faults.
enum class Use : bool { kDense, kSparse };

std::shared_ptr<void> zeroed_memory(size_t bytes, Use use);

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
