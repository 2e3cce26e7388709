#pragma once

#include <atomic>
#include <bit>

#include "base/buffer.h"
#include "ledger/transfer.h"

namespace chainsift {

// A value for each account, made by the first thread that asks for it.
template <class T>
class AccountMemo {
 public:
  explicit AccountMemo(size_t accounts)
      : values_(accounts, Use::kSparse), made_(accounts / 64 + 1, Use::kSparse) {}
  AccountMemo(const AccountMemo&) = delete;
  AccountMemo& operator=(const AccountMemo&) = delete;
  ~AccountMemo() { clear(); }

  template <class Make>
  const T& get(AccountId account, Make make) {
    const std::atomic_ref<T*> place(values_[account]);
    T* found = place.load(std::memory_order_acquire);
    if (found != nullptr) return *found;
    auto made = std::make_unique<T>(make());
    if (!place.compare_exchange_strong(found, made.get())) return *found;
    std::atomic_ref(made_[account / 64]) |= uint64_t{1} << account % 64;
    bytes_ += bytes_of(*made);
    return *made.release();
  }

  size_t bytes() const { return bytes_; }

  // No other thread may be using it during these two.
  void forget(AccountId account) {
    const uint64_t bit = uint64_t{1} << account % 64;
    if ((made_[account / 64] & bit) == 0) return;
    made_[account / 64] &= ~bit;
    bytes_ -= bytes_of(*values_[account]);
    delete std::exchange(values_[account], nullptr);
  }
  void clear() {
    for (size_t word = 0; word < made_.size() && bytes_ > 0; ++word) {
      while (made_[word] != 0) forget(64 * word + std::countr_zero(made_[word]));
    }
  }

 private:
  static size_t bytes_of(const T& value) {
    constexpr size_t kOverhead = 64;
    if constexpr (requires { value.capacity(); }) {
      return kOverhead + value.capacity() * sizeof value[0];
    } else {
      return kOverhead;
    }
  }

  Buffer<T*> values_;
  Buffer<uint64_t> made_;  // A bit for each account.
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace chainsift
