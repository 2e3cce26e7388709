#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/options.h"
#include "ledger/labels.h"

namespace chainsift {

// At most one way to split is set. With none, there are 5 random folds.
struct SplitSettings {
  int folds = 0;
  std::string fold_column;
  std::string split_column;
  std::string split_date;
  bool abnormal_only = false;

  Options options();

  // Throws UsageError when they disagree or the date is none.
  void check() const;
  // The column of the label file to read into Label::group, if any.
  const std::string& column() const { return fold_column.empty() ? split_column : fold_column; }
  std::optional<Time> date() const;
};

// Each part is in order of account.
struct Split {
  std::vector<LabelledAccount> train;
  std::vector<LabelledAccount> test;
};

struct Splits {
  std::string description;
  std::vector<Split> splits;
};

Splits make_splits(const Ledger& ledger, std::span<const LabelledAccount> labelled,
                   const SplitSettings& settings, uint64_t seed);

// Stratified by class.
std::vector<Split> random_folds(std::span<const LabelledAccount> labelled, size_t folds,
                                uint64_t seed);

}  // namespace chainsift
