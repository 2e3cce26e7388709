#pragma once

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/ledgers.h"
#include "watch/watcher.h"

namespace chainsift {

// A block as a node would give it. Blocks of different forks have different hashes.
inline BlockRange block_of(Block number, const std::vector<Payment>& payments,
                           std::vector<SentNonce> nonces = {}, int fork = 0) {
  BlockRange range{.headers = {{number, fmt::format("{}/{}", number, fork), "parent", 12 * number}},
                   .drafts = drafts_of(payments),
                   .nonces = std::move(nonces)};
  Draft& draft = range.drafts.front();
  for (size_t row = 0; row < draft.size(); ++row) {
    Transfer transfer = draft.transfer(row);
    transfer.block = number;
    draft.replace(row, transfer);
  }
  return range;
}

// A watcher of a store of its own, which can be started again.
class Watched : public testing::Test {
 protected:
  Watched() { restart(); }

  void restart() {
    watcher.reset();
    watcher.emplace(store, metrics);
    watcher->set_model(model);
    watcher->set_labels(labels);
  }

  // Those that have come since this was last called.
  std::vector<nlohmann::json> new_alerts() {
    std::vector<nlohmann::json> alerts;
    reader_.deliver(watcher->position().alert_bytes, [&](std::string_view line) {
      alerts.push_back(nlohmann::json::parse(line));
      return true;
    });
    return alerts;
  }

  Scratch scratch;
  std::string store = scratch.path("store");
  std::optional<Model> model;
  Labels labels;
  WatchMetrics metrics;
  std::optional<Watcher> watcher{std::in_place, store, metrics};

 private:
  AlertCursor reader_{store, "test", 0};
};

}  // namespace chainsift
