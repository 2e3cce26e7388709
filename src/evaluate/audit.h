#pragma once

#include "detect/trainer.h"
#include "evaluate/metrics.h"

namespace chainsift {

// What one plain fact about accounts achieves alone. Where that is much, the labels may show how
// they were collected rather than how the accounts behave.
struct Shortcut {
  std::string_view key;
  std::string_view title;
  double roc_auc;
  double average_precision;

  bool tells_apart() const { return roc_auc >= 0.8; }
};

// Dates, size and transfer count, as far as the ledger has them, each learned from every holdout's
// labels and measured on what it held out.
std::vector<Shortcut> audit(const Workspace& workspace, std::span<const Holdout> holdouts,
                            uint64_t seed);

// A warning in plain words for each one that tells the labels apart.
std::vector<std::string> audit_warnings(std::span<const Shortcut> shortcuts);

}  // namespace chainsift
