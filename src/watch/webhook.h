#pragma once

#include <condition_variable>
#include <thread>

#include "ingest/services/http_client.h"
#include "watch/alert_log.h"
#include "watch/metrics.h"

namespace chainsift {

// Posts a store's alerts in order, on a thread of its own, each until it is taken. One that the
// receiver rejects is passed over only once it has taken a later one, so that neither a bad alert
// blocks the rest nor a misconfigured receiver loses them all.
class Webhook {
 public:
  // `end` is how far the file of alerts counts now.
  Webhook(const Endpoint& endpoint, const std::string& store, uint64_t end, WatchMetrics& metrics);

  void post_up_to(uint64_t end);
  // Waits until all are posted, or a post fails. Returns whether all are.
  bool flush();

 private:
  void keep_posting(const Endpoint& endpoint, const std::stop_token& stop);
  // Returns the reply that stopped it, if any did.
  HttpReply post_in_order(HttpClient& client, uint64_t end);
  // Goes on to the first that is not rejected, and returns whether that was taken.
  bool offer_later_ones(HttpClient& client, uint64_t end);

  AlertCursor cursor_;
  // Lines after the cursor have been offered up to here, and the one that ends there may be taken.
  uint64_t offered_ = 0;
  bool last_offer_taken_ = false;
  WatchMetrics& metrics_;
  std::mutex mutex_;  // For the next three.
  uint64_t end_;
  uint64_t posted_;
  bool failing_ = false;
  std::condition_variable_any change_;
  std::jthread thread_;
};

}  // namespace chainsift
