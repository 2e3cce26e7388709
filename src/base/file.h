#pragma once

#include <string>
#include <string_view>

namespace chainsift {

// A file that appears whole or not at all: it is written beside its place, then renamed.
// Dropped without commit(), it leaves what was there before. "-" is standard output.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Not buffered: pass large pieces.
  void write(std::string_view bytes);
  void commit();
  // Where the bytes lie until then.
  const std::string& written_path() const { return temporary_; }

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string path_;
  std::string target_;     // Where links lead.
  std::string temporary_;  // Empty for pipes and devices, which are written in place.
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);
std::string read_file(const std::string& path);

}  // namespace chainsift
