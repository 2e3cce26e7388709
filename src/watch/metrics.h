#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>

#include "watch/drift.h"

namespace chainsift {

// What a watch tells Prometheus. Any thread may change and read it.
class WatchMetrics {
 public:
  using Number = std::atomic<double>;

  Number block = NAN, block_time = NAN, target_block = NAN;
  Number node_up = 0, node_failures = 0, reorganisations = 0;
  Number blocks = 0, transfers = 0, accounts_scored = 0, accounts_waiting = 0;
  Number labels = 0, label_failures = 0;
  Number webhook_backlog = 0, webhook_failures = 0, webhook_rejected = 0;
  Number node_seconds = 0, block_seconds = 0, waiting_seconds = 0, merge_seconds = 0;

  void count_alerts(const std::map<std::string, uint64_t>& by_type);
  void compare_with(const Model& model);
  void add_drift_rows(const Matrix& rows);

  // In the text format, version 0.0.4.
  std::string text() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, uint64_t> alerts_{{"flagged", 0}, {"listed-dealing", 0}, {"retraction", 0}};
  std::optional<Drift> drift_;
};

// Adds the seconds that it lives to a number.
class Stopwatch {
 public:
  explicit Stopwatch(WatchMetrics::Number& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  WatchMetrics::Number& seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace chainsift
