#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace chainsift {

// SplitMix64's finaliser: a fixed, well-spread function of 64 bits.
constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

// Seeded random numbers. The standard distributions differ between libraries, so a seed would
// not mean the same everywhere.
class Random {
 public:
  // Parallel work takes one stream for each fixed piece, never one for each thread.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(mix(mix(seed + kStep) + stream)) {}

  uint64_t bits() { return mix(state_ += kStep); }
  uint64_t below(uint64_t bound) { return (static_cast<__uint128_t>(bits()) * bound) >> 64; }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

  // Up to `count` of the items, without replacement and in random order.
  template <class T>
  std::vector<T> sample(std::vector<T> items, size_t count) {
    if (count > items.size()) count = items.size();
    for (size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
    items.resize(count);
    return items;
  }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15ULL;
  uint64_t state_;
};

}  // namespace chainsift
