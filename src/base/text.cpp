#include "base/text.h"

#include <fmt/format.h>

namespace chainsift {

std::string with_commas(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F are controls too.
    const bool wide = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (wide) ++i;
    if (wide || byte < 0x20 || byte == 0x7f) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[i]));
    } else {
      safe += text[i];
    }
  }
  return safe;
}

}  // namespace chainsift
