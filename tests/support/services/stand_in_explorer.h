#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/services/loopback.h"

namespace chainsift {

// A transfer that the stand-in lists for both of its ends.
struct ListedTransfer {
  std::string action;  // "txlist", "txlistinternal" or "tokentx".
  uint32_t block;
  std::string from;
  std::string to;
  std::string value;         // In base units.
  uint64_t transaction = 0;  // Makes its hash. With 0, it gets one of its own.
  bool failed = false;
  std::string token;
  std::string decimals = "6";
  std::optional<uint32_t> time;  // Otherwise 12 seconds a block, from 2020.
};

// Etherscan's API or Blockscout's on loopback, with the habits that their documents describe.
// Change it only while no request is under way.
class StandInExplorer {
 public:
  bool blockscout = false;
  std::string key;                // Demanded, unless it is empty.
  size_t cap = 1000;              // A larger page is cut without a word.
  uint32_t widest = UINT32_MAX;   // A query that spans more blocks times out.
  uint32_t indexed = UINT32_MAX;  // Blockscout knows internal transfers up to this block.
  std::vector<ListedTransfer> transfers;
  // May answer in its place.
  std::function<std::optional<LoopbackReply>(const LoopbackRequest&)> on_request;

  std::string url() const { return server_.url() + "/api"; }
  std::vector<LoopbackRequest> take_requests();

  // The reply that lists all of an account's rows of one action, as a user would save it.
  std::string whole_list(const std::string& action, const std::string& address) const;
  static LoopbackReply refusal(const std::string& reason);

 private:
  LoopbackReply answer(const LoopbackRequest& request);
  nlohmann::json rows(const std::string& action, const std::string& address, uint32_t first,
                      uint32_t last, size_t skip, size_t count) const;
  nlohmann::json row(size_t number) const;

  std::mutex mutex_;
  std::vector<LoopbackRequest> requests_;
  LoopbackServer server_{[this](const LoopbackRequest& request) { return answer(request); }};
};

}  // namespace chainsift
