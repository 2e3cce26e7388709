#include "ledger/amount.h"

#include <algorithm>
#include <charconv>

namespace chainsift {
namespace {

using Digits = std::array<uint64_t, 4>;

constexpr int kWordDigits = 19;
constexpr int kMaxDigits = 78;      // As in 2^256.
constexpr int kMinExponent = -350;  // Below the smallest double.
constexpr auto kPowers = [] {
  std::array<uint64_t, kWordDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// A packed word is the wide flag, 6 bits of exponent and 57 of digits: enough for any double's 17.
constexpr int kPackedBits = 57;
constexpr int kPackedBias = 40;

// False on overflow.
bool multiply_add(Digits& digits, uint64_t factor, uint64_t term) {
  __uint128_t carry = term;
  for (uint64_t& word : digits) {
    carry += static_cast<__uint128_t>(word) * factor;
    word = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
  return carry == 0;
}

// Returns the remainder.
uint64_t divide(Digits& digits, uint64_t divisor) {
  __uint128_t rest = 0;
  for (size_t i = digits.size(); i-- > 0;) {
    rest = rest << 64 | digits[i];
    if (rest == 0) continue;
    digits[i] = static_cast<uint64_t>(rest / divisor);
    rest -= static_cast<__uint128_t>(digits[i]) * divisor;
  }
  return static_cast<uint64_t>(rest);
}

char* write_digits(Digits digits, char* out) {
  if ((digits[1] | digits[2] | digits[3]) == 0) return std::to_chars(out, out + 20, digits[0]).ptr;
  uint64_t low = divide(digits, kPowers[kWordDigits]);
  out = write_digits(digits, out);
  for (int i = kWordDigits; i-- > 0; low /= 10) out[i] = static_cast<char>('0' + low % 10);
  return out + kWordDigits;
}

std::string place_point(std::string digits, int64_t exponent) {
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  for (; exponent < 0 && digits.back() == '0'; ++exponent) digits.pop_back();
  if (exponent >= 0) return digits.append(exponent, '0');
  const auto decimals = static_cast<size_t>(-exponent);
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  return digits.insert(digits.size() - decimals, ".");
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view take_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool append_digits(Digits& digits, std::string_view text) {
  while (!text.empty()) {
    const size_t count = std::min<size_t>(text.size(), kWordDigits);
    uint64_t word = 0;
    for (size_t i = 0; i < count; ++i) word = word * 10 + (text[i] - '0');
    if (!multiply_add(digits, kPowers[count], word)) return false;
    text.remove_prefix(count);
  }
  return true;
}

}  // namespace

Amount::Amount(uint64_t digits, int exponent) : digits_{digits}, exponent_(exponent) {
  drop_zeros();
}

void Amount::drop_zeros() {
  for (Digits tenth = digits_; !narrow() && divide(tenth, 10) == 0; ++exponent_) digits_ = tenth;
  if (!narrow()) return;
  if (digits_[0] == 0) exponent_ = 0;
  for (; digits_[0] != 0 && digits_[0] % 10 == 0; ++exponent_) digits_[0] /= 10;
}

std::optional<Amount> Amount::parse_hex(std::string_view digits) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  Amount amount;
  for (uint64_t& word : amount.digits_) {
    const size_t count = std::min<size_t>(digits.size(), 16);
    const char* end = digits.data() + digits.size();
    if (std::from_chars(end - count, end, word, 16).ptr != end) return std::nullopt;
    digits.remove_suffix(count);
  }
  if (!digits.empty()) return std::nullopt;
  amount.drop_zeros();
  return amount;
}

std::optional<Amount> Amount::parse(std::string_view text) {
  if (text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x')
    return parse_hex(text.substr(2));
  std::string_view whole = take_digits(text);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;

  Amount amount;
  if (!text.empty()) {
    if ((text[0] | 0x20) != 'e') return std::nullopt;
    const bool negative = text.substr(1).starts_with('-');
    text.remove_prefix(negative || text.substr(1).starts_with('+') ? 2 : 1);
    const std::string_view power = take_digits(text);
    if (!text.empty() || power.empty() || power.size() > 4) return std::nullopt;
    std::from_chars(power.data(), power.data() + power.size(), amount.exponent_);
    if (negative) amount.exponent_ = -amount.exponent_;
  }
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  while (whole.starts_with('0')) whole.remove_prefix(1);
  if (whole.empty() && fraction.empty()) return Amount();
  if (std::ssize(whole) + amount.exponent_ > kMaxDigits) return std::nullopt;
  for (; fraction.empty() && whole.ends_with('0'); ++amount.exponent_) whole.remove_suffix(1);
  amount.exponent_ -= std::ssize(fraction);
  if (amount.exponent_ < kMinExponent || !append_digits(amount.digits_, whole) ||
      !append_digits(amount.digits_, fraction)) {
    return std::nullopt;
  }
  return amount;
}

Amount Amount::scaled(int exponent) const {
  Amount amount = *this;
  if (digits_ != Digits{}) amount.exponent_ += exponent;
  return amount;
}

double Amount::to_double() const {
  // With both sides exact as doubles, one operation rounds correctly.
  if (narrow() && digits_[0] < uint64_t{1} << 53 && std::abs(exponent_) <= kWordDigits) {
    const auto digits = static_cast<double>(digits_[0]);
    const auto power = static_cast<double>(kPowers[std::abs(exponent_)]);
    return exponent_ < 0 ? digits / power : digits * power;
  }
  std::array<char, kMaxDigits + 24> text;
  char* end = write_digits(digits_, text.data());
  *end++ = 'e';
  end = std::to_chars(end, text.data() + text.size(), exponent_).ptr;
  double value = 0;
  std::from_chars(text.data(), end, value);
  return value;
}

std::string Amount::to_string() const {
  std::array<char, kMaxDigits + 2> text;
  return place_point({text.data(), write_digits(digits_, text.data())}, exponent_);
}

std::optional<uint64_t> Amount::to_integer() const {
  Amount whole = *this;
  for (; whole.exponent_ < 0; ++whole.exponent_) divide(whole.digits_, 10);
  for (; whole.exponent_ > 0 && whole.narrow(); --whole.exponent_) {
    multiply_add(whole.digits_, 10, 0);
  }
  return whole.narrow() ? std::optional(whole.digits_[0]) : std::nullopt;
}

uint64_t Amount::pack(const std::optional<Amount>& amount, std::vector<Amount>& wide) {
  if (!amount) return kNone;
  const auto exponent = static_cast<uint64_t>(amount->exponent_ + kPackedBias);
  if (amount->narrow() && amount->digits_[0] >> kPackedBits == 0 && exponent < 64) {
    return exponent << kPackedBits | amount->digits_[0];
  }
  wide.push_back(*amount);
  return kWide | (wide.size() - 1);
}

std::optional<Amount> Amount::unpack(uint64_t word, std::span<const Amount> wide) {
  if (word == kNone) return std::nullopt;
  if (word >= kWide) return wide[word - kWide];
  Amount amount;
  amount.digits_[0] = word & ((uint64_t{1} << kPackedBits) - 1);
  amount.exponent_ = static_cast<int64_t>(word >> kPackedBits) - kPackedBias;
  return amount;
}

void Total::add(const Amount& amount) {
  if (amount.exponent_ < lowest_) {
    sums_.insert(sums_.begin(), lowest_ - amount.exponent_, 0);
    lowest_ = amount.exponent_;
  }
  Amount rest = amount;
  for (size_t place = amount.exponent_ - lowest_;; place += kWordDigits) {
    if (place >= sums_.size()) sums_.resize(place + 1);
    if (rest.narrow()) {
      sums_[place] += rest.digits_[0];
      return;
    }
    sums_[place] += divide(rest.digits_, kPowers[kWordDigits]);
  }
}

std::string Total::to_string() const {
  std::string digits;
  __uint128_t carry = 0;
  for (size_t place = 0; place < sums_.size() || carry != 0; ++place, carry /= 10) {
    if (place < sums_.size()) carry += sums_[place];
    digits += static_cast<char>('0' + carry % 10);
  }
  std::ranges::reverse(digits);
  return place_point(std::move(digits), lowest_);
}

}  // namespace chainsift
