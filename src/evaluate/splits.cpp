#include "evaluate/splits.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/trainer.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr size_t kMostFolds = 100;

std::vector<Split> splits_of_folds(std::span<const LabelledAccount> labelled,
                                   std::span<const uint32_t> fold_of, size_t folds) {
  std::vector<Split> splits(folds);
  for (size_t fold = 0; fold < folds; ++fold) {
    for (size_t i = 0; i < labelled.size(); ++i) {
      (fold_of[i] == fold ? splits[fold].test : splits[fold].train).push_back(labelled[i]);
    }
  }
  return splits;
}

std::vector<LabelledAccount> with_a_group(std::span<const LabelledAccount> labelled,
                                          const std::string& column) {
  std::vector<LabelledAccount> kept;
  std::ranges::copy_if(labelled, std::back_inserter(kept),
                       [](const LabelledAccount& one) { return !one.label->group.empty(); });
  if (kept.size() < labelled.size()) {
    note(fmt::format("Left out {} with nothing in the column '{}'.",
                     counted(labelled.size() - kept.size(), "label"), column));
  }
  return kept;
}

std::vector<Split> by_fold_column(std::span<const LabelledAccount> labelled,
                                  const std::string& column) {
  std::map<std::string_view, uint32_t> numbers;
  for (const LabelledAccount& one : labelled) numbers.try_emplace(one.label->group, numbers.size());
  if (numbers.size() < 2 || numbers.size() > kMostFolds) {
    fail("the column '{}' has {}, and folds need 2 to {}", column,
         counted(numbers.size(), "different value"), kMostFolds);
  }
  std::vector<uint32_t> fold_of;
  for (const LabelledAccount& one : labelled) fold_of.push_back(numbers[one.label->group]);
  return splits_of_folds(labelled, fold_of, numbers.size());
}

Split by_split_column(std::span<const LabelledAccount> labelled, const std::string& column) {
  Split split;
  for (const LabelledAccount& one : labelled) {
    const std::string part = absl::AsciiStrToLower(one.label->group);
    if (part != "train" && part != "test") {
      fail("the column '{}' has '{}' for {}. It takes train or test; for folds, use --fold-column",
           column, printable(one.label->group), printable(one.label->address));
    }
    (part == "train" ? split.train : split.test).push_back(one);
  }
  return split;
}

Split by_date(const Ledger& ledger, std::span<const LabelledAccount> labelled, Time date) {
  std::vector<Time> first_seen(ledger.account_count(), kNoTime);
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      if (segment.time[row] == kNoTime) {
        fail("--split-date needs a time on every transfer, and this ledger has some without");
      }
      for (const AccountId end : {segment.from[row], segment.to[row]}) {
        first_seen[end] = std::min(first_seen[end], segment.time[row]);
      }
    }
  }
  Split split;
  for (const LabelledAccount& one : labelled) {
    (first_seen[one.account] < date ? split.train : split.test).push_back(one);
  }
  return split;
}

}  // namespace

Options SplitSettings::options() {
  return {
      {"folds", &folds, "Cross-validate over this many random folds (5 when no split is named)", 2,
       kMostFolds},
      {"fold-column", &fold_column, "Take the folds from this column of the label file"},
      {"split-column", &split_column, "Train and test as this column of the label file says"},
      {"split-date", &split_date,
       "Train on the ledger before this date, and test on the accounts first seen from it on"},
      {"abnormal-only", &abnormal_only,
       "Train on the abnormal labels alone, as on a blocklist, and test on all"},
  };
}

void SplitSettings::check() const {
  if ((folds != 0) + !fold_column.empty() + !split_column.empty() + !split_date.empty() > 1) {
    fail<UsageError>("give only one of --folds, --fold-column, --split-column and --split-date");
  }
  if (!split_date.empty() && !date()) {
    fail<UsageError>("--split-date takes a date such as 2020-01-31, not '{}'", split_date);
  }
}

std::optional<Time> SplitSettings::date() const {
  return split_date.empty() ? std::nullopt : parse_time(split_date);
}

std::vector<Split> random_folds(std::span<const LabelledAccount> labelled, size_t folds,
                                uint64_t seed) {
  if (labelled.size() < folds) {
    fail("{} cannot make {} folds. Give more labels", counted(labelled.size(), "label"), folds);
  }
  std::vector<uint8_t> classes;
  for (const LabelledAccount& one : labelled) classes.push_back(one.label->abnormal);
  Random random(seed, folds);
  return splits_of_folds(labelled, stratified_folds(classes, folds, random), folds);
}

Splits make_splits(const Ledger& ledger, std::span<const LabelledAccount> labelled,
                   const SplitSettings& settings, uint64_t seed) {
  settings.check();
  Splits made;
  const std::string& column = settings.column();
  if (const std::optional<Time> date = settings.date()) {
    made = {"accounts first seen from " + format_time(*date), {by_date(ledger, labelled, *date)}};
  } else if (!settings.split_column.empty()) {
    made = {fmt::format("the test part of the column '{}'", column),
            {by_split_column(with_a_group(labelled, column), column)}};
  } else if (!settings.fold_column.empty()) {
    made.splits = by_fold_column(with_a_group(labelled, column), column);
    made.description = fmt::format("{} folds of the column '{}'", made.splits.size(), column);
  } else {
    made.splits = random_folds(labelled, settings.folds == 0 ? 5 : settings.folds, seed);
    made.description = fmt::format("{} random folds", made.splits.size());
  }
  for (const Split& split : made.splits) {
    if (split.train.empty() || split.test.empty()) {
      fail("testing on {} leaves {} to train on and {} to test on. Choose another split",
           made.description, counted(split.train.size(), "label"), split.test.size());
    }
  }
  return made;
}

}  // namespace chainsift
