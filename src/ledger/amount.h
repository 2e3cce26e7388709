#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace chainsift {

// An exact quantity: up to 256 bits of digits times a power of ten. The digits never end in zero,
// so equal amounts are equal however they were written.
class Amount {
 public:
  Amount() = default;
  explicit Amount(uint64_t digits, int exponent = 0);

  // "12", "0.5" or "9.63E+20". Empty for anything else, and for what does not fit.
  static std::optional<Amount> parse(std::string_view text);

  // This amount times ten to the `exponent`: wei become ether with -18.
  Amount scaled(int exponent) const;
  double to_double() const;
  std::string to_string() const;

  bool operator==(const Amount&) const = default;

 private:
  std::array<uint64_t, 4> digits_{};  // Least significant first.
  int64_t exponent_ = 0;
};

}  // namespace chainsift
