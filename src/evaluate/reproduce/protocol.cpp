#include "evaluate/reproduce/protocol.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ledger/ledger.h"

namespace chainsift {

Options ReproduceSettings::options() {
  return {
      {"size", &size,
       "Accounts in HNND's largest subgraph, or in SVD-GAN's sample (0: the paper's 40,000 or "
       "18,085)",
       0, 1e9},
      {"runs", &runs, "Samples that each figure is the mean of", 1, 100},
      {"min-transfers", &min_transfers, "HNND: leave out accounts with fewer transfers", 0, 1e9},
      {"max-transfers", &max_transfers, "HNND: leave out accounts with more transfers", 1, 1e9},
      {.name = "method",
       .field = &more_methods,
       .help = "HNND: more methods to set beside its baselines, with commas between",
       .choices = method_names()},
      {"skip-sweeps", &skip_sweeps, "HNND: leave out the sweeps, which take the longest"},
  };
}

void ReproduceSettings::check() const {
  if (paper != "hnnd" && paper != "svd-gan") {
    fail<UsageError>("reproduce takes the paper first, hnnd or svd-gan, not '{}'",
                     printable(paper));
  }
  std::vector<std::string> fixed = {"features",         "fusion",           "threshold",
                                    "false-alarm-rate", "unlabelled-ratio", "unlabelled-weight"};
  if (paper == "svd-gan") {
    fixed.insert(fixed.end(), {"balancer", "balance-first", "classifier", "graph-input"});
    ReproduceSettings given = *this;
    ReproduceSettings plain{.size = size, .runs = runs};
    const Flags defaults = values_of(plain.options());
    for (const auto& flag : values_of(given.options())) {
      if (std::ranges::count(defaults, flag) == 0) {
        fail<UsageError>("--{} belongs to `reproduce hnnd` alone", flag.first);
      }
    }
  }
  for (const auto& [name, value] : recipe) {
    if (std::ranges::count(fixed, name) > 0) {
      fail<UsageError>("the paper's experiments set --{} themselves. Use `evaluate` to change it",
                       name);
    }
  }
  if (min_transfers > max_transfers) fail<UsageError>("--min-transfers is above --max-transfers");
  recipe_of(paper);
}

Recipe ReproduceSettings::recipe_of(std::string_view method, const Flags& changes) const {
  Flags flags = {{"threshold", "classifier"}, {"unlabelled-ratio", "0"}};
  flags.insert(flags.end(), recipe.begin(), recipe.end());
  flags.insert(flags.end(), changes.begin(), changes.end());
  return make_recipe(method, flags);
}

std::vector<LabelledAccount> with_unlabelled_as_normal(const Ledger& ledger, const Labels& labels) {
  static const Label presumed{.abnormal = false};
  std::vector<LabelledAccount> all(ledger.account_count());
  for (AccountId account = 0; account < all.size(); ++account) all[account] = {account, &presumed};
  for (const LabelledAccount& one : match_labels(labels, ledger)) all[one.account] = one;
  return all;
}

size_t count_abnormal(std::span<const LabelledAccount> labelled) {
  return std::ranges::count_if(labelled, [](const auto& one) { return one.label->abnormal; });
}

std::optional<Split> split_80_20(std::span<const LabelledAccount> labelled, uint64_t seed) {
  const size_t abnormal = count_abnormal(labelled);
  if (std::min(abnormal, labelled.size() - abnormal) < kFewestOfAClass) return std::nullopt;
  return std::move(random_folds(labelled, 5, seed).front());
}

}  // namespace chainsift
