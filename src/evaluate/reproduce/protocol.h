#pragma once

#include <optional>

#include "detect/recipe.h"
#include "evaluate/reproduce/results.h"
#include "evaluate/splits.h"

namespace chainsift {

struct ReproduceSettings {
  std::string paper;
  int size = 0;
  int runs = 5;
  int min_transfers = 5;
  int max_transfers = 1000;
  std::vector<std::string> more_methods;
  bool skip_sweeps = false;
  std::string asset;
  uint64_t seed = 1;
  Flags recipe;  // Changes to every method.

  Options options();

  // Throws UsageError, also for an option that the paper's tables set themselves or do not read.
  void check() const;
  // A method as the papers run it: on the given labels alone, at the classifier's own threshold.
  Recipe recipe_of(std::string_view method, const Flags& changes = {}) const;
};

Reproduction reproduce_hnnd(const Ledger& ledger, const Labels& labels,
                            const ReproduceSettings& settings);
Reproduction reproduce_svd_gan(const Ledger& ledger, const Labels& labels,
                               const ReproduceSettings& settings);

// Every account of the ledger in order, where one with no label counts as normal.
std::vector<LabelledAccount> with_unlabelled_as_normal(const Ledger& ledger, const Labels& labels);

size_t count_abnormal(std::span<const LabelledAccount> labelled);

// 80% and 20% of each class, if there are enough of both to test on.
constexpr size_t kFewestOfAClass = 5;
std::optional<Split> split_80_20(std::span<const LabelledAccount> labelled, uint64_t seed);

inline constexpr const char* kReadingRemark =
    "Each run trains on 80% and tests on 20%, and flags as the classifier does. "
    "Figures are means over the runs; precision is n/a where no run "
    "flagged anything.";

}  // namespace chainsift
