#pragma once

#include <cstdint>
#include <string>

namespace chainsift {

// Unix seconds, which reach 2106. A transfer with no time sorts last.
using Time = uint32_t;
constexpr Time kNoTime = UINT32_MAX;

// "2021-04-08T15:46:52Z"
std::string format_time(Time time);

}  // namespace chainsift
