#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace chainsift {

// Unix seconds, which reach 2106. A transfer with no time sorts last.
using Time = uint32_t;
constexpr Time kNoTime = UINT32_MAX;

// "2021-04-08T15:46:52Z"
std::string format_time(Time time);

// How to read 01/02/2024.
enum class DateOrder : uint8_t { kDayFirst, kMonthFirst };

// Reads Unix time (seconds to nanoseconds, told apart by size), ISO 8601, and dates as people and
// spreadsheets write them: "8 April 2021", "Apr-08-2021 03:46:52 PM +UTC", "08.04.2021 15:46".
// With no zone it is UTC. Empty for anything else, and for a date that both orders would fit.
std::optional<Time> parse_time(std::string_view text);
std::optional<Time> parse_time(std::string_view text, DateOrder order);

// Reads a time by a strptime pattern such as "%d/%m/%Y %H:%M".
std::optional<Time> parse_time_as(std::string_view text, std::string_view pattern);

}  // namespace chainsift
