#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ledger/transfer.h"

namespace chainsift::distribute {

// Writes the bytes of a letter. They live for one job, so they have no version, and are kept short.
class Packer {
 public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<char>(value | 0x80));
    bytes_.push_back(static_cast<char>(value));
  }
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void value(const T& item) {
    bytes_.append(reinterpret_cast<const char*>(&item), sizeof item);
  }
  void text(std::string_view content) {
    number(content.size());
    bytes_.append(content);
  }
  template <class Items>
  void array(const Items& items) {
    text({reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]});
  }
  void address(std::string_view canonical);
  void asset(const Asset& asset);

  // Says something of one of the sender's accounts. Ranks must rise; a repeat is passed over.
  void entry(uint32_t rank, const Packer& content) {
    if (has_entry(rank)) return;
    number(rank - next_rank_);
    text(content.bytes_);
    next_rank_ = rank + 1;
  }
  bool has_entry(uint32_t rank) const { return rank < next_rank_; }

  std::string& bytes() { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
  uint32_t next_rank_ = 0;
};

// Reads what Packer wrote. Throws Error at the end of the bytes, which must outlive it.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool more() const { return !rest_.empty(); }
  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      value |= uint64_t{byte & 0x7fU} << (shift & 63);
      if (byte < 0x80) return value;
    }
  }
  template <class T>
  T value() {
    T item;
    std::memcpy(&item, take(sizeof item).data(), sizeof item);
    return item;
  }
  std::string_view text() { return take(number()); }
  template <class T>
  std::vector<T> array() {
    const std::string_view content = text();
    std::vector<T> items(content.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), content.data(), items.size() * sizeof(T));
    return items;
  }
  // It holds until the next call.
  std::string_view address();
  Asset asset();

 private:
  static constexpr size_t kEvmSize = 42;

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) [[unlikely]]
      cut_short();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  [[noreturn]] static void cut_short();

  std::string_view rest_;
  std::array<char, kEvmSize> spelt_;
};

}  // namespace chainsift::distribute
