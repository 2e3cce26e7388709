#include "evaluate/audit.h"

#include <fmt/format.h>

#include "features/row_by_row.h"

namespace chainsift {
namespace {

using Fact = std::array<double, 2>;

Fact dates(const Graph& graph, AccountId account) {
  const std::span<const Event> history = graph.history(account);
  const auto end = std::ranges::partition_point(history, &Event::has_time);
  if (end == history.begin()) return {};
  return {static_cast<double>(history.front().time), static_cast<double>(end[-1].time)};
}

Fact size(const Graph& graph, AccountId account) {
  Fact sums{};
  for (const Event& event : graph.history(account)) {
    if (event.has_amount()) sums[event.sent] += event.amount;
  }
  return sums;
}

Fact count(const Graph& graph, AccountId account) {
  const Degree& degree = graph.degree(account);
  return {static_cast<double>(degree.received), static_cast<double>(degree.sent)};
}

Metrics measure_fact(const Graph& graph, Fact (*fact)(const Graph&, AccountId),
                     std::span<const Holdout> holdouts, uint64_t seed) {
  const auto rows_of = [&](std::span<const AccountId> accounts) {
    return row_by_row(accounts, 2, [&](AccountId account, std::span<float> values) {
      RowWriter row(values);
      for (const double value : fact(graph, account)) row.add(value);
    });
  };
  std::vector<Prediction> predictions;
  for (const Holdout& holdout : holdouts) {
    TrainingAccounts learned = holdout.learned;
    // Fragments would only blur what the labels show, unless they are all that stands for normal.
    const size_t labelled = learned.accounts.size() - learned.presumed;
    if (std::count(learned.abnormal.begin(), learned.abnormal.begin() + labelled, 0) > 0) {
      learned.accounts.resize(labelled);
      learned.abnormal.resize(labelled);
      learned.weights.resize(labelled);
    }
    const std::vector<float> raw =
        fit_classifier({.trees = 40, .tree_rate = 0.2, .tree_leaves = 12, .tree_l2 = 1},
                       {rows_of(learned.accounts), learned.abnormal, learned.weights}, seed)
            ->log_odds(rows_of(holdout.held_out.accounts));
    for (size_t i = 0; i < raw.size(); ++i) {
      predictions.push_back({raw[i], false, holdout.held_out.abnormal[i] != 0});
    }
  }
  return measure(predictions, 0, seed);
}

}  // namespace

std::vector<Shortcut> audit(const Workspace& workspace, std::span<const Holdout> holdouts,
                            uint64_t seed) {
  std::vector<Shortcut> shortcuts;
  const auto add = [&](std::string_view key, std::string_view title, auto fact) {
    const Metrics metrics = measure_fact(workspace.graph(), fact, holdouts, seed);
    shortcuts.push_back({key, title, metrics.roc_auc.value, metrics.average_precision.value});
  };
  if (holdouts.empty()) return shortcuts;
  if (workspace.view().times) add("dates", "dates alone", dates);
  if (workspace.view().asset) add("size", "size alone", size);
  add("transfer_count", "transfer count alone", count);
  return shortcuts;
}

std::vector<std::string> audit_warnings(std::span<const Shortcut> shortcuts) {
  std::vector<std::string> warnings;
  for (const Shortcut& shortcut : shortcuts) {
    if (!shortcut.tells_apart()) continue;
    warnings.push_back(fmt::format(
        "These labels can be told apart by {} (ROC-AUC {:.2f}). That may come from how they were "
        "collected, so expect worse figures on other accounts.",
        shortcut.title, shortcut.roc_auc));
  }
  return warnings;
}

}  // namespace chainsift
