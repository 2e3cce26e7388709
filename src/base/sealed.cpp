#include "base/sealed.h"

#include <crc32c/crc32c.h>

#include "base/archive.h"
#include "base/error.h"

namespace chainsift {

uint32_t checksum(std::string_view bytes, uint32_t before) {
  return crc32c::Extend(before, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

std::string Seal::header(std::string_view body) const {
  Writer numbers;
  numbers.value(version);
  numbers.value(checksum(body));
  return fmt::format("chainsift {}\n{}", kind, numbers.bytes());
}

std::string_view Seal::open(std::string_view bytes, std::string_view name) const {
  const std::string magic = fmt::format("chainsift {}\n", kind);
  const size_t header_size = magic.size() + 2 * sizeof(uint32_t);
  if (bytes.size() < header_size || !bytes.starts_with(magic)) {
    fail("{} is not a chainsift {}, or is damaged. `chainsift {}` writes one", name, kind, made_by);
  }
  Reader numbers(bytes.substr(magic.size()));
  const auto found = numbers.value<uint32_t>();
  if (found > version) {
    fail("{} is a {} of format {}, newer than the {} that this chainsift reads. Upgrade chainsift",
         name, kind, found, version);
  }
  const std::string_view body = bytes.substr(header_size);
  if (found == 0 || numbers.value<uint32_t>() != checksum(body)) {
    fail("{} is damaged: its checksum does not match. Copy it again, or {} again", name, made_by);
  }
  return body;
}

}  // namespace chainsift
