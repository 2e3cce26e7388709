// Every kind of label file.

#include "harness.h"
#include "ingest/read_labels.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace chainsift;
  if (is_binary(text_of(data, size))) return -1;
  const MemoryFile file(text_of(data, size));
  try {
    std::string previous;
    for (const Label& label : read_labels({file.path()})) {
      require(previous < label.address);
      previous = label.address;
    }
    read_addresses(file.path());
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
  return 0;
}
