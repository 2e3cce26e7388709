#pragma once

#include "server/desk.h"

namespace chainsift {

struct QueueQuery {
  std::string view = "open";
  std::string search;
  double min_score = 0;
  std::string sort = "score";
  bool ascending = false;
  int offset = 0;
  int limit = 50;

  Options options();
};

struct QueuePage {
  size_t total = 0;  // That match.
  std::vector<AccountId> accounts;
};

// One pass over all accounts, so there is no index to keep up after a verdict.
QueuePage find_alerts(const Scene& scene, const Standing& standing, const QueueQuery& query);

// Flagged by the model, and not yet labelled.
inline bool is_open(const Verdict& verdict) {
  return verdict.flagged && verdict.status == Status::kScored;
}

// Of the account's transfers that have one.
Time last_time(const Graph& graph, AccountId account);

std::string alerts_csv(const Scene& scene, const Standing& standing,
                       std::span<const AccountId> accounts);

}  // namespace chainsift
