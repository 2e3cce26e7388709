#include "watch/metrics.h"

#include <fmt/format.h>

#include <ctime>

namespace chainsift {
namespace {

class Exposition {
 public:
  // Counters are those whose names end in _total.
  void begin(std::string_view name, std::string_view help) {
    name_ = fmt::format("chainsift_{}", name);
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }
  void sample(std::string_view label, std::string_view which, double value) {
    text += fmt::format("{}{{{}=\"{}\"}} {}\n", name_, label, which, value);
  }
  // One that is not known yet is left out.
  void single(std::string_view name, std::string_view help, double value) {
    if (std::isnan(value)) return;
    begin(name, help);
    text += fmt::format("{} {}\n", name_, value);
  }

  std::string text;

 private:
  std::string name_;
};

}  // namespace

void WatchMetrics::compare_with(const Model& model) {
  const std::scoped_lock lock(mutex_);
  drift_.emplace(model);
}

void WatchMetrics::count_alerts(const std::map<std::string, uint64_t>& by_type) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [type, count] : by_type) alerts_[type] += count;
}

void WatchMetrics::add_drift_rows(const Matrix& rows) {
  const std::scoped_lock lock(mutex_);
  if (drift_) drift_->add(rows);
}

std::string WatchMetrics::text() const {
  Exposition out;
  out.single("block", "The last block in the store.", block);
  out.single("lag_blocks", "Blocks that are ready at the node and not yet in the store.",
             std::max(target_block - block, 0.0));
  out.single("lag_seconds", "The age of the last block in the store.",
             static_cast<double>(std::time(nullptr)) - block_time);
  out.single("node_up", "1 if the node answered when it was last asked.", node_up);
  out.single("node_failures_total", "Times that the node could not be read.", node_failures);
  out.single("reorganisations_total", "Times that blocks were taken back.", reorganisations);
  out.single("blocks_total", "Blocks taken in.", blocks);
  out.single("transfers_total", "Transfers added to the store.", transfers);
  out.single("accounts_scored_total", "Scorings of an account.", accounts_scored);
  out.single("accounts_waiting", "Busy accounts that are due to be rescored.", accounts_waiting);
  out.single("labels", "Labels in force.", labels);
  out.single("label_failures_total", "Changes of label files that were refused.", label_failures);
  out.single("webhook_backlog_bytes", "Alerts that the webhook has yet to take.", webhook_backlog);
  out.single("webhook_failures_total", "Posts that the webhook did not take.", webhook_failures);
  out.single("webhook_rejected_total", "Alerts passed over because the webhook rejects them.",
             webhook_rejected);
  out.begin("seconds_total", "Time spent on each stage.");
  out.sample("stage", "node", node_seconds);
  out.sample("stage", "block", block_seconds);
  out.sample("stage", "waiting", waiting_seconds);
  out.sample("stage", "merge", merge_seconds);

  const std::scoped_lock lock(mutex_);
  out.begin("alerts_total", "Alerts raised.");
  for (const auto& [type, count] : alerts_) out.sample("type", type, static_cast<double>(count));
  if (!drift_) return out.text;
  auto indexes = drift_->indexes();
  if (indexes.empty()) return out.text;
  out.single("score_drift", "The population stability index of scores, against training.",
             indexes.back().second);
  indexes.pop_back();
  out.begin("feature_drift", "The population stability index of a feature, against training.");
  for (const auto& [feature, index] : indexes) out.sample("feature", feature, index);
  return out.text;
}

}  // namespace chainsift
