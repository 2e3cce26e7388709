#include "ledger/likeness.h"

#include <algorithm>
#include <bit>

#include "base/random.h"

namespace chainsift {
namespace {

constexpr size_t kShortestAddress = 26;
constexpr size_t kLastCharacters = 4;

struct Spelling {
  size_t fixed;  // Leading characters that all such addresses have: "0x", "bc1q", "T".
  size_t first;  // How many after them a look-alike must share.
  double bits;   // Of one character.
};

Spelling spelling_of(std::string_view address) {
  if (address.starts_with("0x")) return {2, 3, 4};
  if (address.starts_with("bc1") || address.starts_with("tb1")) return {4, 1, 5};
  if (address.starts_with("ltc1")) return {5, 1, 5};
  return {1, 1, 5.8};
}

// Runs of zeros come from vanity and numbered addresses, and say nothing.
template <class Iterator>
size_t shared_characters(const Iterator& first, const Iterator& second, size_t most) {
  const auto end = std::mismatch(first, first + most, second).first;
  return end - std::find_if(first, end, [](char c) { return c != '0'; });
}

}  // namespace

uint32_t look_of(std::string_view canonical) {
  if (canonical.size() < kShortestAddress) return 0;
  const Spelling spelling = spelling_of(canonical);
  uint64_t look = 0;
  for (const char c : canonical.substr(0, spelling.fixed + spelling.first)) {
    look = look << 8 | static_cast<uint8_t>(c);
  }
  look = mix(look);
  for (const char c : canonical.substr(canonical.size() - kLastCharacters)) {
    look = std::rotl(look, 8) ^ static_cast<uint8_t>(c);
  }
  return std::max<uint32_t>(mix(look) >> 32, 1);
}

int likeness(std::string_view first, std::string_view second) {
  const size_t size = std::min(first.size(), second.size());
  if (size < kShortestAddress || look_of(first) != look_of(second)) return 0;
  // Names such as "exchange_deposit_account_100001" are not addresses.
  if (first.find_first_of("_-. ") != std::string_view::npos) return 0;
  const Spelling spelling = spelling_of(first);
  const size_t half = (size - spelling.fixed) / 2;
  const size_t shared =
      shared_characters(first.begin() + spelling.fixed, second.begin() + spelling.fixed, half) +
      shared_characters(first.rbegin(), second.rbegin(), half);
  return static_cast<int>(static_cast<double>(shared) * spelling.bits);
}

int telling_likeness(uint64_t transfers) {
  return std::max(24, 14 + static_cast<int>(std::bit_width(transfers)));
}

}  // namespace chainsift
