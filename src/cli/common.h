#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jobs/input.h"
#include "jobs/options.h"
#include "output/table.h"

namespace chainsift {

Option address_positional(std::string& address);
Option json_option(bool& json);
Option output_option(std::string& path, std::string help);

// By the file's ending; on standard output CSV, or JSON lines with --json.
TableFormat output_format(const std::string& output, bool json);

void print(std::string_view text);

}  // namespace chainsift
