#pragma once

#include "base/options.h"

namespace chainsift {

// Options that several jobs have.
Option labels_option(std::vector<std::string>& paths, std::string help);
Option method_option(std::string& method);
Option model_option(std::string& path, std::string help);
Option asset_option(std::string& asset);
Option seed_option(uint64_t& seed);
Option threads_option(int& threads);

// An option's help, with its choices, bounds and default.
std::string explain(const Option& option);

}  // namespace chainsift
