#include "detect/trainer.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr double kBlocklistFalseAlarms = 0.01;

// The first `judged` accounts are those that the calibration and the threshold answer to.
struct TrainingSet : TrainingAccounts {
  size_t judged = 0;
  bool from_blocklist = false;

  void add(AccountId account, bool is_abnormal, double weight) {
    accounts.push_back(account);
    abnormal.push_back(is_abnormal);
    weights.push_back(static_cast<float>(weight));
  }
  size_t count(bool is_abnormal) const {
    return std::count(abnormal.begin(), abnormal.begin() + judged, is_abnormal);
  }
};

// Labels mostly sit on whole histories, and most accounts of a ledger are fragments. A model that
// has seen no fragment accuses them, so some are shown to it as presumed normal.
TrainingSet training_set(const Recipe& recipe, const Graph& graph,
                         std::span<const LabelledAccount> labelled,
                         std::span<const AccountId> hidden, Random& random) {
  TrainingSet set;
  std::vector<bool> taken(graph.account_count());
  for (const AccountId account : hidden) taken[account] = true;
  for (const auto& [account, label] : labelled) {
    set.add(account, label->abnormal, 1);
    taken[account] = true;
  }
  set.judged = labelled.size();
  set.from_blocklist = set.count(false) == 0;

  std::vector<AccountId> unlabelled;
  for (AccountId account = 0; account < taken.size(); ++account) {
    if (!taken[account]) unlabelled.push_back(account);
  }
  auto wanted = static_cast<size_t>(recipe.unlabelled_ratio * static_cast<double>(labelled.size()));
  if (set.from_blocklist) wanted = std::max<size_t>({wanted, 5 * labelled.size(), 5000});
  for (const AccountId account : random.sample(std::move(unlabelled), wanted)) {
    set.add(account, false, set.from_blocklist ? 1 : recipe.unlabelled_weight);
  }
  if (set.from_blocklist) set.judged = set.accounts.size();
  return set;
}

void check_classes(const TrainingSet& set) {
  const size_t abnormal = set.count(true);
  const size_t normal = set.count(false);
  if (abnormal < 2 || normal < 2) {
    fail(
        "training needs at least 2 abnormal and 2 normal accounts in the ledger, and has {} and "
        "{}. Give more labels",
        abnormal, normal);
  }
  if (set.from_blocklist) {
    note("No account is labelled normal, so unlabelled accounts stand in for normal ones.");
  }
  if (std::min(abnormal, normal) < 20) {
    note("With fewer than 20 accounts of a class, the scores and the threshold are rough.");
  }
}

// Whole pipelines are fitted without one fold and asked about it, until enough of the rarer class
// has been held out to place a threshold.
Calibration calibrate_held_out(const Recipe& recipe, FamilyFitter& fitter, const TrainingSet& set,
                               uint64_t seed, Random& random) {
  constexpr size_t kEnough = 150;
  const size_t rarer = std::min(set.count(true), set.count(false));
  const size_t folds = std::min<size_t>(5, rarer);
  const std::vector<uint32_t> fold_of =
      stratified_folds(std::span(set.abnormal).first(set.judged), folds, random);
  std::vector<float> raw;
  std::vector<uint8_t> abnormal;
  for (size_t fold = 0; fold < folds && fold * rarer < kEnough * folds; ++fold) {
    TrainingSet rest;
    std::vector<AccountId> held_out;
    for (size_t i = 0; i < set.accounts.size(); ++i) {
      if (i < set.judged && fold_of[i] == fold) {
        held_out.push_back(set.accounts[i]);
        abnormal.push_back(set.abnormal[i]);
      } else {
        rest.add(set.accounts[i], set.abnormal[i], set.weights[i]);
      }
    }
    std::ranges::copy(
        fit_pipeline(recipe, fitter, rest, seed).log_odds(fitter.workspace(), held_out),
        std::back_inserter(raw));
  }
  const bool by_default = recipe.false_alarm_rate == 0 && set.from_blocklist;
  return calibrate(raw, abnormal, by_default ? kBlocklistFalseAlarms : recipe.false_alarm_rate);
}

}  // namespace

Trainer::Trainer(const Ledger& ledger, Basis basis, uint64_t seed)
    : basis_(std::move(basis)), seed_(seed), workspace_(ledger, basis_.view_of(ledger)) {}

FamilyFitter& Trainer::fitter(const FeatureSettings& settings) {
  const auto values = [](FeatureSettings copy) { return values_of(copy.options()); };
  if (!fitter_ || values(fitter_->settings()) != values(settings)) {
    fitter_.emplace(workspace_, settings, seed_);
  }
  return *fitter_;
}

Model Trainer::train(const Recipe& recipe, std::span<const LabelledAccount> labelled,
                     std::span<const AccountId> hidden) {
  Model model{.method = recipe.name, .basis = basis_};
  model.recipe = values_of(Recipe(recipe).options());
  FamilyFitter& families = fitter(recipe.features);
  Random random(seed_);
  if (recipe.is_anomaly_score() && labelled.empty()) {
    model.pipeline = fit_pipeline(recipe, families, {}, seed_);
    const auto accounts = random.sample(all_accounts(workspace_.ledger()), 100'000);
    model.calibration = calibrate_by_rank(
        model.pipeline.log_odds(workspace_, accounts),
        recipe.false_alarm_rate > 0 ? recipe.false_alarm_rate : kBlocklistFalseAlarms);
    return model;
  }

  const TrainingSet set = training_set(recipe, workspace_.graph(), labelled, hidden, random);
  check_classes(set);
  if (recipe.threshold == "held-out" || recipe.is_anomaly_score()) {
    model.calibration = calibrate_held_out(recipe, families, set, seed_, random);
  } else {
    model.calibration.base_rate =
        static_cast<double>(set.count(true)) / static_cast<double>(set.judged);
  }
  model.pipeline = fit_pipeline(recipe, families, set, seed_);
  if (!model.pipeline.reads_amounts_or_times()) model.basis = {.chain = basis_.chain};
  return model;
}

std::vector<AccountId> accounts_of(std::span<const LabelledAccount> labelled) {
  std::vector<AccountId> accounts;
  for (const LabelledAccount& one : labelled) accounts.push_back(one.account);
  return accounts;
}

std::vector<AccountId> all_accounts(const Ledger& ledger) {
  std::vector<AccountId> accounts(ledger.account_count());
  std::iota(accounts.begin(), accounts.end(), 0);
  return accounts;
}

std::vector<uint32_t> stratified_folds(std::span<const uint8_t> classes, size_t folds,
                                       Random& random) {
  std::vector<uint32_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return classes[i]; });
  std::vector<uint32_t> fold_of(classes.size());
  for (size_t i = 0; i < order.size(); ++i) fold_of[order[i]] = i % folds;
  return fold_of;
}

}  // namespace chainsift
