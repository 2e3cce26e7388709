#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace chainsift {

// The input or the run failed. The message is for the user, and says what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request itself is wrong: an unknown name, or a value out of bounds.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <class Kind = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Kind(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace chainsift
