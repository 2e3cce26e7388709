#include "ingest/services/patience.h"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>

#include "base/progress.h"

namespace chainsift {

Options Patience::options() {
  return {{"timeout", &timeout, "Seconds to wait for one reply", 0.01, 3600},
          {"retries", &retries, "How often to repeat a request that may yet succeed", 0, 1000}};
}

void pause_for(Seconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  if (stop.stop_requested()) throw Cancelled();
}

void Backoff::wait(const std::string& problem, Seconds asked) {
  constexpr Seconds kFirst{0.25};
  constexpr Seconds kLongest{30};
  constexpr Seconds kLongestAsked{300};
  constexpr Seconds kWorthSaying{2};
  if (failures_ >= patience_.retries || asked > kLongestAsked) throw Unavailable(problem);
  const Seconds time = std::max(asked, std::min(kFirst * std::exp2(failures_++), kLongest));
  if (time >= kWorthSaying) note(fmt::format("Waiting to try again: {}.", problem));
  pause_for(time, patience_.stop);
}

}  // namespace chainsift
