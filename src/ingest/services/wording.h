#pragma once

#include <absl/strings/match.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace chainsift {

// Services share no codes for their errors, so these are told apart by their words.
inline bool mentions(std::string_view message, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return absl::StrContainsIgnoreCase(message, phrase);
  });
}

inline bool says_busy(std::string_view message) {
  return mentions(message, {"rate limit", "rate-limit", "too many requests", "per sec", "timeout",
                            "timed out", "try again", "busy", "temporar", "capacity"});
}

}  // namespace chainsift
