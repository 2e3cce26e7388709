#pragma once

#include "server/live_desk.h"
#include "watch/follower.h"
#include "watch/label_files.h"
#include "watch/webhook.h"

namespace chainsift {

struct WatchSettings {
  std::string store;
  NodeSettings node{.patience = {.retries = 2}};  // It then tells of the outage, and waits on.
  FollowerSettings follower;
  std::string webhook;  // When empty, $CHAINSIFT_WEBHOOK_URL, if that is set.
  std::vector<std::string> label_paths;
  // However far behind the chain it is, busy accounts wait for no more transfers than this.
  uint64_t longest_wait = 2'000'000;
  // Once the node has served, a refusal is more often a gateway's hiccup than the node's last word.
  Seconds longest_refusal{300};

  Options options();
};

// What the review page is made from.
struct ReviewSettings {
  VerdictLog log;
  Flags record;
};

// A node, a store, label files and the recipients of alerts, run together.
class Watch {
 public:
  // Gives the model for the node's chain.
  using ChooseModel = std::function<std::optional<Model>(const std::string& chain)>;
  // Is handed each alert's line, and throws if it cannot take it.
  using Print = std::function<void(std::string_view line)>;

  // Checks the settings, takes the store, and then waits for the node.
  Watch(WatchSettings settings, const ChooseModel& choose, Print print,
        std::optional<ReviewSettings> review = {});

  // Until --until-block. Throws Cancelled when the node's patience is stopped.
  void run();
  // The review page, its API and the metrics, from any thread. Only with review settings.
  Response answer(const Request& request);

 private:
  template <class Ask>
  auto ask_node(Ask ask) -> std::optional<decltype(ask())>;
  void note_outage(const Error& error);
  void pause();
  void refresh_labels();
  void take_labels();
  // Returns whether to look again at once.
  bool step();
  void publish(std::span<const Verdict> verdicts);

  WatchSettings settings_;
  Print print_;
  ChainNode node_;
  std::optional<Endpoint> webhook_endpoint_;
  LabelFiles label_files_;
  WatchMetrics metrics_;
  Watcher watcher_;
  Follower follower_;
  AlertCursor printed_;
  std::optional<Webhook> webhook_;
  std::optional<VerdictLog> verdicts_;
  std::optional<LiveDesk> desk_;
  Seconds outage_pause_{};  // Zero while the node answers.
  bool node_has_served_ = false;
  std::optional<std::chrono::steady_clock::time_point> refused_since_;
  bool chain_checked_ = false;
  uint64_t waited_ = 0;  // Transfers since no busy account was waiting.
};

}  // namespace chainsift
