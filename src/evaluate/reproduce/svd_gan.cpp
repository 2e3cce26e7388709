// The SVD-GAN paper's Table 2 (balancers by classifiers) and Table 3 (rivals).
#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/trainer.h"
#include "evaluate/reproduce/protocol.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

// The paper's accounts.
constexpr size_t kNormal = 16'728;
constexpr size_t kAbnormal = 1'357;

struct Row {
  std::string name;
  Flags changes;  // To the method svd-gan.
};

const std::string kOwn = "SVD_GAN";

const std::vector<Row> kBalancers = {
    {"None", {{"features", "adjacency"}, {"balancer", "none"}}},
    {"SVD", {{"balancer", "none"}}},
    {"GAN", {{"features", "adjacency"}}},
    {"US", {{"features", "adjacency"}, {"balancer", "under"}}},
    {"OS", {{"features", "adjacency"}, {"balancer", "over"}}},
    {"SVD_US", {{"balancer", "under"}}},
    {"SVD_OS", {{"balancer", "over"}}},
    {"GAN_SVD", {{"features", "adjacency"}, {"balance-first", "true"}, {"fusion", "svd"}}},
    {kOwn, {}},
};

const std::vector<std::string> kClassifiers = {"svm", "logistic", "tree",
                                               "knn", "adaboost", "xgboost"};

const std::vector<Row> kRivals = {
    {"SMOTE, XGBoost", {{"balancer", "smote"}}},
    {"Random forest", {{"balancer", "none"}, {"fusion", "standardise"}, {"classifier", "forest"}}},
    {"GCN", {{"features", "gcn"}, {"balancer", "none"}, {"classifier", "logistic"}}},
};

// Up to the paper's number of each class, or as many in proportion, in order of account.
std::vector<LabelledAccount> sample_accounts(std::span<const LabelledAccount> labelled, size_t size,
                                             Random& random) {
  const size_t abnormal = size * kAbnormal / (kNormal + kAbnormal);
  std::array<size_t, 2> room = {size - abnormal, abnormal};
  std::vector<LabelledAccount> shuffled(labelled.begin(), labelled.end());
  random.shuffle(shuffled);
  std::vector<LabelledAccount> sample;
  for (const LabelledAccount& one : shuffled) {
    if (room[one.label->abnormal] == 0) continue;
    --room[one.label->abnormal];
    sample.push_back(one);
  }
  std::ranges::sort(sample, {}, &LabelledAccount::account);
  return sample;
}

// One row's features and balancing, done once for all its classifiers.
class Trial {
 public:
  Trial(const Recipe& recipe, FamilyFitter& fitter, const Split& split, uint64_t seed)
      : test_(split.test), seed_(seed) {
    TrainingAccounts training{accounts_of(split.train)};
    for (const LabelledAccount& one : split.train) training.abnormal.push_back(one.label->abnormal);
    training.weights.assign(split.train.size(), 1);
    prepared_ = prepare(recipe, fitter, training, seed);
    const Pipeline& pipeline = prepared_.pipeline;
    test_rows_ = pipeline.rows(fitter.workspace(), accounts_of(test_));
    if (pipeline.fusion) test_rows_ = pipeline.fusion->apply(std::move(test_rows_));
  }

  std::optional<double> gan_check() const { return prepared_.pipeline.gan_check; }

  Metrics test(const ClassifierSettings& classifier) const {
    const std::vector<float> log_odds =
        fit_classifier(classifier, prepared_.examples, seed_)->log_odds(test_rows_);
    std::vector<Prediction> predictions(test_.size());
    for (size_t i = 0; i < test_.size(); ++i) {
      predictions[i] = {log_odds[i], log_odds[i] > 0, test_[i].label->abnormal};
    }
    return measure(predictions, 0, 0);
  }

 private:
  std::span<const LabelledAccount> test_;
  uint64_t seed_;
  Prepared prepared_;
  Matrix test_rows_;
};

// Side by side, since the libraries train on one thread.
std::vector<Metrics> test_each_classifier(const Trial& trial, const ClassifierSettings& settings) {
  std::vector<Metrics> results(kClassifiers.size());
  parallel_for(results.size(), 1, [&](size_t c, size_t /*end*/) {
    ClassifierSettings own = settings;
    own.kind = kClassifiers[c];
    results[c] = trial.test(own);
  });
  return results;
}

}  // namespace

Reproduction reproduce_svd_gan(const Ledger& ledger, const Labels& labels,
                               const ReproduceSettings& settings) {
  std::vector<LabelledAccount> labelled = match_labels(labels, ledger);
  const bool blocklist = count_abnormal(labelled) == labelled.size();
  if (blocklist) labelled = with_unlabelled_as_normal(ledger, labels);
  Workspace workspace(ledger, {.times = false});
  FamilyFitter fitter(workspace, settings.recipe_of("svd-gan", {{"graph-input", "svd"}}).features,
                      settings.seed);

  Reproduction result{"SVD-GAN"};
  ResultTable balancers{"balancers", "Table 2: reduction and balancing", "Method"};
  ResultTable rivals{"rivals", "Table 3: rivals", "Method"};
  Progress progress("Running experiments", settings.runs * (kBalancers.size() + kRivals.size()));
  for (int number = 0; number < settings.runs; ++number) {
    Random random(settings.seed, number);
    const std::vector<LabelledAccount> sample =
        sample_accounts(labelled, settings.size > 0 ? settings.size : kNormal + kAbnormal, random);
    const size_t abnormal = count_abnormal(sample);
    const std::string classes = fmt::format("{} abnormal and {}", with_commas(abnormal),
                                            counted(sample.size() - abnormal, "normal account"));
    const std::optional<Split> split = split_80_20(sample, random.bits());
    if (!split) {
      fail("the sample has {}, and needs {} of each. Raise --size or give more labels", classes,
           kFewestOfAClass);
    }
    result.remarks = {
        fmt::format("{} on samples of {}.{}", counted(settings.runs, "run"), classes,
                    blocklist ? " Accounts with no label count as normal." : ""),
        kReadingRemark,
        "Rows without SVD read raw adjacency rows. US is under-sampling and OS over-sampling; "
        "GAN_SVD balances first, and SVD_GAN is the paper's method."};

    const uint64_t seed = random.bits();
    Metrics own{};
    for (const Row& row : kBalancers) {
      const Recipe recipe = settings.recipe_of("svd-gan", row.changes);
      const Trial trial(recipe, fitter, *split, seed);
      const std::vector<Metrics> tested = test_each_classifier(trial, recipe.classifier);
      for (size_t c = 0; c < tested.size(); ++c)
        balancers.add(row.name, kClassifiers[c], tested[c]);
      progress.advance();
      if (row.name != kOwn) continue;
      own = tested.back();
      if (const std::optional<double> check = trial.gan_check()) {
        result.gan_check = result.gan_check.value_or(0) + *check / settings.runs;
      }
    }
    const std::string column = "On the SVD's features";
    for (const Row& row : kRivals) {
      const Recipe recipe = settings.recipe_of("svd-gan", row.changes);
      rivals.add(row.name, column, Trial(recipe, fitter, *split, seed).test(recipe.classifier));
      progress.advance();
    }
    rivals.add(kOwn, column, own);
  }
  if (result.gan_check) result.remarks.push_back(describe_gan_check(*result.gan_check));
  result.tables = {balancers, rivals};
  return result;
}

}  // namespace chainsift
