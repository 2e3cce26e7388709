#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace chainsift {

// A read-only array of plain values that lies in memory of its own or in a mapped file.
// Copies share the values.
template <class T>
class Column : public std::span<const T> {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Column() = default;
  Column(std::span<const T> values, std::shared_ptr<const void> owner)
      : std::span<const T>(values), owner_(std::move(owner)) {}
  explicit Column(std::vector<T> values)
      : Column(std::make_shared<const std::vector<T>>(std::move(values))) {}

 private:
  explicit Column(const std::shared_ptr<const std::vector<T>>& values) : Column(*values, values) {}

  std::shared_ptr<const void> owner_;
};

}  // namespace chainsift
