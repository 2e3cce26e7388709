#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chainsift {

// A file that is changed in place, and made if there is none. Failures throw Error.
class PlainFile {
 public:
  explicit PlainFile(std::string path);
  ~PlainFile();
  PlainFile(const PlainFile&) = delete;
  PlainFile& operator=(const PlainFile&) = delete;

  const std::string& path() const { return path_; }
  uint64_t size() const;
  // Fewer bytes only where the file ends.
  std::string read(uint64_t start, size_t bytes) const;
  void write(uint64_t start, std::string_view bytes);
  void cut_to(uint64_t size);
  void sync();

 private:
  int64_t checked(int64_t result) const;

  std::string path_;
  int descriptor_;
};

}  // namespace chainsift
