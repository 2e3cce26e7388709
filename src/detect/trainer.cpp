#include "detect/trainer.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/scoring.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr double kUsualFalseAlarms = 0.01;

// The first `judged` accounts are those that the calibration and the threshold answer to.
struct TrainingSet : TrainingAccounts {
  size_t judged = 0;
  bool from_blocklist = false;

  size_t count(bool is_abnormal) const {
    return std::count(abnormal.begin(), abnormal.begin() + judged, is_abnormal);
  }
};

std::vector<bool> marked(const Graph& graph, std::span<const AccountId> first,
                         std::span<const AccountId> second) {
  std::vector<bool> marks(graph.account_count());
  for (const std::span<const AccountId> accounts : {first, second}) {
    for (const AccountId account : accounts) marks[account] = true;
  }
  return marks;
}

TrainingSet training_set(const Recipe& recipe, FamilyFitter& fitter, const Population& population,
                         std::span<const LabelledAccount> labelled,
                         std::span<const AccountId> hidden, Random& random) {
  const Graph& graph = fitter.workspace().graph();
  TrainingSet set{classes_of(labelled), labelled.size(), is_blocklist(labelled)};
  const std::vector<bool> taken = marked(graph, set.accounts, hidden);
  const size_t wanted = background_size(recipe, labelled.size());
  const std::vector<AccountId> presumed =
      set.from_blocklist
          ? comparison_group(population, set.accounts, taken, random)
          : background_accounts(fitter, population, set.accounts, taken, wanted, random);
  for (const AccountId account : presumed) {
    set.add(account, false, set.from_blocklist ? 1 : recipe.unlabelled_weight);
  }
  set.presumed = presumed.size();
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
    note(
        "No account is labelled normal, so unlabelled accounts of like activity and period stand "
        "in for normal ones.");
  }
  if (std::min(abnormal, normal) < 20) {
    note("With fewer than 20 accounts of a class, the scores and the threshold are rough.");
  }
}

// One fold after another, until enough is held out to place a threshold.
std::vector<Holdout> plan_holdouts(const Recipe& recipe, const TrainingSet& set,
                                   double false_alarm_rate, Random& random) {
  const size_t rarer = std::min(set.count(true), set.count(false));
  const size_t folds = std::min<size_t>(5, rarer);
  const auto enough = [&](size_t done) {
    const double false_alarms = false_alarm_rate * static_cast<double>(done * set.count(false));
    return !recipe.threshold_by_group && done * rarer >= 150 * folds &&
           (false_alarm_rate == 0 || false_alarms >= 15 * static_cast<double>(folds));
  };
  const std::vector<uint32_t> fold_of =
      stratified_folds(std::span(set.abnormal).first(set.judged), folds, random);
  std::vector<Holdout> holdouts;
  for (size_t fold = 0; fold < folds && !enough(fold); ++fold) {
    Holdout& holdout = holdouts.emplace_back();
    for (size_t i = 0; i < set.accounts.size(); ++i) {
      TrainingAccounts& part =
          i < set.judged && fold_of[i] == fold ? holdout.held_out : holdout.learned;
      part.add(set.accounts[i], set.abnormal[i] != 0, set.weights[i]);
      part.presumed += i + set.presumed >= set.accounts.size();
    }
  }
  return holdouts;
}

Calibration calibrate_on(std::span<const Holdout> holdouts, double false_alarm_rate,
                         bool from_blocklist) {
  std::vector<float> raw;
  std::vector<uint8_t> abnormal;
  for (const Holdout& holdout : holdouts) {
    std::ranges::copy(holdout.raw, std::back_inserter(raw));
    std::ranges::copy(holdout.held_out.abnormal, std::back_inserter(abnormal));
  }
  Calibration calibration = calibrate(raw, abnormal, false_alarm_rate);
  if (from_blocklist)
    calibration.threshold = threshold_among_presumed(raw, abnormal, false_alarm_rate);
  return calibration;
}

// The lowest threshold that keeps to the rate in every group of normal accounts.
double threshold_for_groups(std::span<const Holdout> holdouts,
                            std::span<const LabelledAccount> labelled, double false_alarm_rate) {
  std::map<std::string_view, std::vector<float>> groups;
  for (const Holdout& holdout : holdouts) {
    for (size_t i = 0; i < holdout.raw.size(); ++i) {
      if (holdout.held_out.abnormal[i] != 0) continue;
      const Label* label = find_label(labelled, holdout.held_out.accounts[i]);
      groups[label != nullptr ? std::string_view(label->group) : ""].push_back(holdout.raw[i]);
    }
  }
  double threshold = -HUGE_VAL;
  for (const auto& [name, raw] : groups) {
    threshold = std::max(threshold, threshold_for_share(raw, false_alarm_rate));
  }
  return threshold;
}

// A few normal labels cannot show the false alarms, so the ledger at large has a say.
void limit_share_flagged(Model& model, Workspace& workspace, const Population& population,
                         const std::vector<bool>& taken, Random& random) {
  constexpr double kMostFlagged = 0.05;
  const std::vector<AccountId> sample =
      population.draw(population.free(taken), kSampleAtLarge, random);
  if (sample.size() < 100) return;
  const double least =
      threshold_for_share(model.pipeline.log_odds(workspace, sample), kMostFlagged);
  if (least <= model.calibration.threshold) return;
  model.calibration.threshold = least;
  note(
      "With so few normal labels, the threshold was raised to flag 5% of unlabelled accounts at "
      "most.");
}

}  // namespace

Trainer::Trainer(const Ledger& ledger, Basis basis, uint64_t seed)
    : basis_(std::move(basis)), seed_(seed), workspace_(ledger, basis_.view_of(ledger)) {}

Trainer::Trainer(const Ledger& ledger, Basis basis, uint64_t seed, PopulationSample sample,
                 Elsewhere elsewhere)
    : basis_(std::move(basis)),
      seed_(seed),
      workspace_(ledger, basis_.view_of(ledger), std::move(elsewhere)),
      sample_(std::move(sample)) {}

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
  holdouts_.clear();
  if (recipe.is_anomaly_score() && labelled.empty()) {
    model.pipeline = prepare(recipe, families, {}, seed_).pipeline;
    const auto accounts = random.sample(all_accounts(workspace_.ledger()), 100'000);
    model.calibration = calibrate_by_rank(
        model.pipeline.log_odds(workspace_, accounts),
        recipe.false_alarm_rate > 0 ? recipe.false_alarm_rate : kUsualFalseAlarms);
    return model;
  }

  const Population population(workspace_, sample_ ? &*sample_ : nullptr);
  const TrainingSet set = training_set(recipe, families, population, labelled, hidden, random);
  check_classes(set);
  const bool by_rate = set.from_blocklist || recipe.threshold_by_group;
  const double rate =
      by_rate && recipe.false_alarm_rate == 0 ? kUsualFalseAlarms : recipe.false_alarm_rate;
  if (recipe.threshold == "held-out" || recipe.is_anomaly_score()) {
    holdouts_ = plan_holdouts(recipe, set, rate, random);
  }
  std::vector<const TrainingAccounts*> sets = {&set};
  for (const Holdout& holdout : holdouts_) sets.push_back(&holdout.learned);
  const std::vector<Pipeline> pipelines = fit_pipelines(recipe, families, sets, seed_);
  model.pipeline = pipelines.front();
  for (size_t i = 0; i < holdouts_.size(); ++i) {
    holdouts_[i].raw = pipelines[i + 1].log_odds(workspace_, holdouts_[i].held_out.accounts);
  }

  if (holdouts_.empty()) {
    model.calibration.base_rate =
        static_cast<double>(set.count(true)) / static_cast<double>(set.judged);
  } else {
    model.calibration = calibrate_on(holdouts_, rate, set.from_blocklist);
  }
  if (!holdouts_.empty() && rate == 0 && set.count(false) < 100) {
    limit_share_flagged(model, workspace_, population,
                        marked(workspace_.graph(), set.accounts, hidden), random);
  }
  if (recipe.threshold_by_group) {
    model.calibration.threshold = threshold_for_groups(holdouts_, labelled, rate);
  }
  if (!model.pipeline.reads_amounts_or_times()) model.basis = {.chain = basis_.chain};
  return model;
}

size_t background_size(const Recipe& recipe, size_t labels) {
  constexpr size_t kLeastLabels = 200;  // A handful of labels needs more than a handful.
  return static_cast<size_t>(recipe.unlabelled_ratio *
                             static_cast<double>(std::max(labels, kLeastLabels)));
}

std::vector<AccountId> accounts_of(std::span<const LabelledAccount> labelled) {
  std::vector<AccountId> accounts;
  for (const LabelledAccount& one : labelled) accounts.push_back(one.account);
  return accounts;
}

bool is_blocklist(std::span<const LabelledAccount> labelled) {
  return std::ranges::all_of(labelled, [](const auto& one) { return one.label->abnormal; });
}

TrainingAccounts classes_of(std::span<const LabelledAccount> labelled) {
  TrainingAccounts classes;
  for (const auto& [account, label] : labelled) classes.add(account, label->abnormal, 1);
  return classes;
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
