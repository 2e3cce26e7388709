#pragma once

#include <functional>
#include <optional>
#include <type_traits>

#include "native/bindings.h"

namespace chainsift {

void run_released(const std::function<void()>& work, int threads);

// Runs `work` without the GIL, on at most `threads` threads (0: all), and gives its result. Its
// notes go to the logger "chainsift". Ctrl-C stops it and raises KeyboardInterrupt.
// `work` runs on another thread, and must touch no Python object.
template <class Work>
auto released(Work&& work, int threads = 0) {
  using Result = std::invoke_result_t<Work>;
  if constexpr (std::is_void_v<Result>) {
    run_released(work, threads);
  } else {
    std::optional<Result> result;
    run_released([&] { result.emplace(work()); }, threads);
    return std::move(*result);
  }
}

// Before the process ends: a daemon thread's work must not outlive the libraries' statics.
void stop_running_calls();

// Bytes that are not UTF-8 become U+FFFD.
nb::str python_text(std::string_view text);

}  // namespace chainsift
