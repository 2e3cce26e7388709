#pragma once

#include "cli/command.h"
#include "jobs/options.h"

namespace chainsift {

// How --help and the manual put an option into words.

// "-o,--output"
std::string spelling(const Option& option);
// "N", "FILE" and so on; empty for a switch.
std::string value_name(const Option& option);

// The text of docs/commands.md.
std::string manual_text(const std::vector<std::unique_ptr<Command>>& commands,
                        const Options& everywhere, const Options& recipe_options);

}  // namespace chainsift
