#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace chainsift {

// An exact quantity: up to 256 bits of digits times a power of ten. The digits never end in zero,
// so equal amounts are equal however they were written.
class Amount {
 public:
  Amount() = default;
  explicit Amount(uint64_t digits, int exponent = 0);

  // "12", "0.5", "9.63E+20" or "0x1f". Empty for anything else, and for what does not fit.
  static std::optional<Amount> parse(std::string_view text);

  // This amount times ten to the `exponent`: wei become ether with -18.
  Amount scaled(int exponent) const;
  double to_double() const;
  std::string to_string() const;
  bool is_integer() const { return exponent_ >= 0; }
  // The whole part, when it fits.
  std::optional<uint64_t> to_integer() const;

  // Most amounts fit in one word. The others are added to `wide`, and the word says where.
  static constexpr uint64_t kNone = UINT64_MAX;
  static constexpr uint64_t kWide = uint64_t{1} << 63;
  static uint64_t pack(const std::optional<Amount>& amount, std::vector<Amount>& wide);
  static std::optional<Amount> unpack(uint64_t word, std::span<const Amount> wide);

  bool operator==(const Amount&) const = default;

 private:
  friend class Total;
  using Digits = std::array<uint64_t, 4>;  // Least significant first.

  static std::optional<Amount> parse_hex(std::string_view digits);
  bool narrow() const { return (digits_[1] | digits_[2] | digits_[3]) == 0; }
  void drop_zeros();

  Digits digits_{};
  int64_t exponent_ = 0;
};

// An exact sum of any number of amounts.
class Total {
 public:
  void add(const Amount& amount);
  std::string to_string() const;

 private:
  // sums_[i] counts units of ten to the (lowest_ + i).
  std::vector<__uint128_t> sums_;
  int64_t lowest_ = 0;
};

}  // namespace chainsift
