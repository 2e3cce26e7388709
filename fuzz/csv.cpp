// The CSV front end, and all that follows it on the way to a ledger.

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = chainsift::text_of(data, size);
  if (text.starts_with('{') || text.starts_with('[')) return -1;
  chainsift::read_transfers(text);
  return 0;
}
