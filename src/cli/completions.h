#pragma once

#include "cli/command.h"

namespace chainsift {

// What a shell may offer after one command's name.
struct Completable {
  std::string name;
  std::string summary;
  Options options;
  std::vector<std::string> words;  // For its positional arguments; with none, files.
};

std::vector<std::string> shell_names();
std::string completion_script(const std::string& shell, const std::vector<Completable>& commands);

}  // namespace chainsift
