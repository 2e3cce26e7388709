// JSON documents and lines, their nested records, and Bitcoin's pairing.

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = chainsift::text_of(data, size);
  if (text.find_first_of("{[/") != 0) return -1;
  chainsift::read_transfers(text);
  return 0;
}
