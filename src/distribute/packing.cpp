#include "distribute/packing.h"

#include "base/error.h"
#include "ledger/address.h"

namespace chainsift::distribute {

// Spark's compression does next to nothing for hex, so an EVM address goes as its 20 bytes.
void Packer::address(std::string_view canonical) {
  if (!is_evm_address(canonical)) {
    number(canonical.size() + 1);
    bytes_.append(canonical);
    return;
  }
  const auto digit = [&](size_t i) { return (canonical[i] & 15) + 9 * (canonical[i] >> 6); };
  std::array<char, 21> packed{};
  for (size_t i = 1; i < packed.size(); ++i) {
    packed[i] = static_cast<char>(digit(2 * i) << 4 | digit(2 * i + 1));
  }
  value(packed);
}

std::string_view Unpacker::address() {
  if (const uint64_t size = number(); size > 0) return take(size - 1);
  constexpr std::string_view kDigits = "0123456789abcdef";
  char* next = spelt_.data();
  *next++ = '0';
  *next++ = 'x';
  for (const char byte : take(20)) {
    *next++ = kDigits[static_cast<uint8_t>(byte) >> 4];
    *next++ = kDigits[byte & 15];
  }
  return {spelt_.data(), spelt_.size()};
}

void Packer::asset(const Asset& asset) {
  address(asset.id);
  text(asset.symbol);
  number(asset.base_units);
}

Asset Unpacker::asset() { return {std::string(address()), std::string(text()), number() != 0}; }

void Unpacker::cut_short() {
  fail("a block from another task is cut short. Run one release of chainsift on all machines");
}

}  // namespace chainsift::distribute
