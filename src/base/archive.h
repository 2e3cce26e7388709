#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/matrix.h"

namespace chainsift {

static_assert(std::endian::native == std::endian::little, "saved files are little-endian");

// Turns values into the bytes of a saved file. Use fixed-width types, and structs with no padding.
class Writer {
 public:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void value(const T& item) {
    bytes_.append(reinterpret_cast<const char*>(&item), sizeof item);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void array(const std::vector<T>& items) {
    text({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
  }

  void text(std::string_view content);
  void matrix(const Matrix& values);

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Reads what Writer wrote, and never allocates more than the bytes that are left.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T value() {
    T item;
    std::memcpy(&item, take(sizeof item).data(), sizeof item);
    return item;
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> array() {
    const std::string_view content = take(value<uint64_t>());
    expect(content.size() % sizeof(T) == 0);
    std::vector<T> items(content.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), content.data(), content.size());
    return items;
  }

  std::string text() { return std::string(take(value<uint64_t>())); }
  Matrix matrix();
  bool at_end() const { return rest_.empty(); }

  // For loaders to check that sizes and indices fit together. Throws Error when they do not.
  static void expect(bool consistent);

 private:
  std::string_view take(uint64_t size);

  std::string_view rest_;
};

}  // namespace chainsift
