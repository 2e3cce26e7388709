#pragma once

#include <condition_variable>
#include <thread>

#include "ingest/services/endpoint.h"
#include "watch/alert_log.h"
#include "watch/metrics.h"

namespace chainsift {

// Posts a store's alerts in order, on a thread of its own, each until it is taken.
class Webhook {
 public:
  // `end` is how far the file of alerts counts now.
  Webhook(const Endpoint& endpoint, const std::string& store, uint64_t end, WatchMetrics& metrics);

  void post_up_to(uint64_t end);
  // Waits until all are posted, or a post fails. Returns whether all are.
  bool flush();

 private:
  void keep_posting(const Endpoint& endpoint, const std::stop_token& stop);

  AlertCursor cursor_;
  WatchMetrics& metrics_;
  std::mutex mutex_;  // For the next three.
  uint64_t end_;
  uint64_t posted_;
  bool failing_ = false;
  std::condition_variable_any change_;
  std::jthread thread_;
};

}  // namespace chainsift
