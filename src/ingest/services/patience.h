#pragma once

#include <chrono>
#include <stop_token>
#include <string>

#include "base/error.h"
#include "base/options.h"

namespace chainsift {

using Seconds = std::chrono::duration<double>;

// A service failed in a way that may pass: it is down, busy or behind. Any other Error will not.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// The stop token was triggered.
class Cancelled : public Error {
 public:
  Cancelled() : Error("stopped on request") {}
};

// How long a service is waited for.
struct Patience {
  double timeout = 120;  // Seconds for one request.
  int retries = 8;
  std::stop_token stop;  // Ends any request or wait at once, with Cancelled.

  Options options();
};

// Throws Cancelled.
void pause_for(Seconds time, const std::stop_token& stop);

// The waits between tries of one piece of work, each twice the last.
class Backoff {
 public:
  explicit Backoff(const Patience& patience) : patience_(patience) {}

  // Waits, for at least as long as the service asked. Throws Unavailable when the tries are used
  // up.
  void wait(const std::string& problem, Seconds asked = {});
  // After progress, the count starts again.
  void reset() { failures_ = 0; }

 private:
  const Patience& patience_;
  int failures_ = 0;
};

}  // namespace chainsift
