#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/parallel.h"
#include "ingest/read_ledger.h"

namespace chainsift {

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// A file in memory, for readers that take paths.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content) : descriptor_(memfd_create("fuzz", 0)) {
    require(write(descriptor_, content.data(), content.size()) == std::ssize(content));
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

// Parquet and the codecs are Arrow's to fuzz.
inline bool is_binary(std::string_view content) {
  return content.starts_with("PAR1") || content.starts_with("BZh") ||
         content.starts_with("\x1f\x8b") || content.starts_with("\x28\xb5") ||
         content.starts_with("\x50\x2a");
}

// Reads a text, which a form feed may part into two files. It must be refused with an Error, or
// have every row accounted for.
inline void read_transfers(std::string_view text) {
  const size_t cut = text.find('\f');
  const std::string_view rest = cut == std::string_view::npos ? "" : text.substr(cut + 1);
  if (is_binary(text) || is_binary(rest)) return;
  const MemoryFile first(text.substr(0, cut));
  const MemoryFile second(rest);
  std::vector<std::string> paths = {first.path()};
  if (!rest.empty()) paths.push_back(second.path());
  try {
    const auto [ledger, report] = read_ledger(paths);
    uint64_t outcomes = ledger.transfer_count();
    for (const auto& [reason, count] : report.skipped) outcomes += count;
    require(report.rows + report.extra_rows == outcomes);
    require(!ledger.find(""));
    for (const Total& total : ledger.totals()) require(!total.to_string().empty());
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
}

}  // namespace chainsift

extern "C" int LLVMFuzzerInitialize(int*, char***) {  // NOLINT(misc-definitions-in-headers)
  chainsift::set_thread_count(1);
  return 0;
}
