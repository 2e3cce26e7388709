#include "ledger/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/random.h"

namespace chainsift {
namespace {

bool is_hex(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isxdigit); }

bool has_hex_prefix(std::string_view text) {
  return text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x';
}

// Among digits and letters, only capitals lack bit 5. This spares most addresses a closer look.
bool may_have_capitals(std::string_view text) {
  uint64_t all = ~uint64_t{0};
  for (size_t at = 0; at < text.size(); at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(at, text.size() - 8), 8);
    all &= word;
  }
  return (~all & 0x2020202020202020) != 0;
}

// The checksum tells Bech32 (BIP 173) and Bech32m (BIP 350) from Base58 that only looks alike.
bool is_bech32(std::string_view text) {
  static constexpr std::string_view kDigits = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
  static constexpr std::array<uint32_t, 5> kGenerator = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa,
                                                         0x3d4233dd, 0x2a1462b3};
  const size_t mark = text.rfind('1');
  if (mark == 0 || mark == std::string_view::npos || text.size() - mark < 7) return false;
  uint32_t sum = 1;
  const auto feed = [&](uint32_t value) {
    const uint32_t top = sum >> 25;
    sum = ((sum & 0x1ffffff) << 5) ^ value;
    for (size_t bit = 0; bit < kGenerator.size(); ++bit) sum ^= (top >> bit & 1) * kGenerator[bit];
  };
  for (const char c : text.substr(0, mark)) feed(absl::ascii_tolower(c) >> 5 & 7);
  feed(0);
  for (const char c : text.substr(0, mark)) feed(absl::ascii_tolower(c) & 31);
  for (const char c : text.substr(mark + 1)) {
    const size_t value = kDigits.find(absl::ascii_tolower(c));
    if (value == std::string_view::npos) return false;
    feed(value);
  }
  return sum == 1 || sum == 0x2bc830a3;
}

bool folds_to_lower_case(std::string_view text) {
  if (has_hex_prefix(text)) return is_hex(text.substr(2));
  for (const std::string_view prefix : {"bc1", "tb1", "bcrt1", "ltc1q", "ltc1p"}) {
    if (absl::StartsWithIgnoreCase(text, prefix) && text.size() >= 39) return true;
  }
  return is_bech32(text);
}

// For Tron's 21 bytes, whose first is never zero.
std::string base58check(std::string bytes) {
  static constexpr std::string_view kDigits =
      "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
  std::array<uint8_t, SHA256_DIGEST_LENGTH> once{};
  std::array<uint8_t, SHA256_DIGEST_LENGTH> twice{};
  SHA256(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), once.data());
  SHA256(once.data(), once.size(), twice.data());
  bytes.append(twice.begin(), twice.begin() + 4);

  std::string text(34, '1');
  for (size_t end = text.size(); end > 0;) {
    constexpr uint64_t kNineDigits = 58ULL * 58 * 58 * 58 * 58 * 58 * 58 * 58 * 58;
    uint64_t rest = 0;
    for (char& byte : bytes) {
      rest = rest << 8 | static_cast<uint8_t>(byte);
      byte = static_cast<char>(rest / kNineDigits);
      rest %= kNineDigits;
    }
    for (int i = 0; i < 9 && end > 0; ++i, rest /= 58) text[--end] = kDigits[rest % 58];
  }
  return text;
}

}  // namespace

bool is_evm_address(std::string_view text) {
  return text.size() == 42 && has_hex_prefix(text) && is_hex(text.substr(2));
}

std::string_view canonical_address(std::string_view typed, std::string& scratch) {
  if (typed.size() < 14) return typed;
  if (typed.size() == 42 && typed.starts_with("41") && absl::HexStringToBytes(typed, &scratch)) {
    return scratch = base58check(scratch);
  }
  if (!may_have_capitals(typed) || !folds_to_lower_case(typed)) return typed;
  scratch = typed;
  absl::AsciiStrToLower(&scratch);
  return scratch;
}

std::string canonical_address(std::string_view typed) {
  std::string scratch;
  return std::string(canonical_address(typed, scratch));
}

uint64_t address_key(std::string_view canonical) {
  uint64_t key = mix(canonical.size() + 1);
  for (; canonical.size() >= 8; canonical.remove_prefix(8)) {
    uint64_t word = 0;
    std::memcpy(&word, canonical.data(), 8);
    key = (key ^ word) * 0x9e3779b97f4a7c15ULL;
    key ^= key >> 29;
  }
  uint64_t tail = 0;
  for (const char c : canonical) tail = tail << 8 | static_cast<uint8_t>(c);
  return mix(key ^ tail);
}

}  // namespace chainsift
