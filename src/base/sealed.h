#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chainsift {

// CRC-32C, which can be continued from that of the bytes before.
uint32_t checksum(std::string_view bytes, uint32_t before = 0);

// A kind of saved file: "chainsift KIND\n", the format's version, a checksum, and the body.
struct Seal {
  std::string_view kind;
  uint32_t version;
  std::string_view made_by;  // The command that writes one.

  std::string header(std::string_view body) const;
  std::string close(std::string_view body) const { return header(body).append(body); }
  // The body. Throws Error, naming `name`, for another kind of file, a damaged or a newer one.
  std::string_view open(std::string_view bytes, std::string_view name) const;
};

}  // namespace chainsift
