#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chainsift {

// "1,234,567"
std::string with_commas(uint64_t number);
// "1 account", "1,200 accounts"
std::string counted(uint64_t number, std::string_view noun);
// Users' text made safe for a terminal: control characters are written as \xNN.
std::string printable(std::string_view text);

}  // namespace chainsift
