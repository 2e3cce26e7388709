#pragma once

#include <algorithm>
#include <string_view>

#include "features/family.h"

namespace chainsift {

// The value of a feature that an account gives no ground for. Real values are never negative.
constexpr double kMissing = -1;

inline double ratio(double part, double whole) { return whole > 0 ? part / whole : kMissing; }

// Lets one function give each feature its name, its words and its value. Run over an account, it
// fills a row; run once over nothing, it lists the features. So it must add the same ones always.
// Words are those of Feature::told, and "[a|b]" in any text is chosen by side().
class Describer {
 public:
  explicit Describer(std::span<float> row) : next_(row.data()) {}
  explicit Describer(std::vector<Feature>& features) : features_(&features) {}

  void side(size_t side) { side_ = side; }
  // What to say of the features from here on when they are missing.
  void if_missing(std::string_view words) { if_missing_ = words; }

  void add(std::string_view name, std::string_view words, double value) {
    if (features_ != nullptr) [[unlikely]] {
      list(name, words);
    } else {
      *next_++ = static_cast<float>(std::min(value, 1e37));
    }
  }

 private:
  [[gnu::cold]] void list(std::string_view name, std::string_view words);

  float* next_ = nullptr;
  std::vector<Feature>* features_ = nullptr;
  size_t side_ = 0;
  std::string_view if_missing_;
};

}  // namespace chainsift
