#pragma once

#include <ctime>

#include "base/progress.h"
#include "ledger/time.h"

namespace chainsift {

// A note with the time before it, as in a log. The same thing can then be told again.
inline void tell_news(const std::string& text) {
  note(format_time(static_cast<Time>(std::time(nullptr))) + " " + text);
}

}  // namespace chainsift
