#pragma once

#include <fmt/chrono.h>

#include <chrono>

#include "base/progress.h"

namespace chainsift {

// A note with the time before it, as in a log. The same thing can then be told again.
inline void tell_news(const std::string& text) {
  using namespace std::chrono;
  note(fmt::format("{:%FT%TZ} {}", floor<milliseconds>(system_clock::now()), text));
}

}  // namespace chainsift
