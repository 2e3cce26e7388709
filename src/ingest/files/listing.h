#pragma once

#include <string>
#include <vector>

namespace chainsift {

struct InputPath {
  std::string path;
  bool in_folder = false;  // The user named only its folder.
};

// Each file once, with folders opened to any depth. Hidden files and job markers are left out.
std::vector<InputPath> list_files(const std::vector<std::string>& inputs);

}  // namespace chainsift
