#include "support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace chainsift {
namespace fs = std::filesystem;

Scratch::Scratch() : folder_(fs::temp_directory_path() / "chainsift-test-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) fail("cannot create {}", folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const { return fs::path(folder_) / name; }

std::string Scratch::write(std::string_view name, std::string_view content) const {
  std::string file = path(name);
  fs::create_directories(fs::path(file).parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string project_path(std::string_view name) { return fs::path(CHAINSIFT_ROOT) / name; }

std::string shared_path(std::string_view name) {
  const fs::path path = fs::path(CHAINSIFT_ROOT).parent_path() / "shared" / name;
  return fs::exists(path) ? path : "";
}

}  // namespace chainsift
