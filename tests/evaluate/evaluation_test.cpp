#include "evaluate/evaluation.h"

#include "support/files.h"
#include "support/ledgers.h"

namespace chainsift {
namespace {

constexpr Time kStart = 1'600'000'000;
constexpr Time kDay = 86400;

// Abnormal accounts are paid by more strangers, though not always.
class Evaluating : public testing::Test {
 protected:
  Evaluating() {
    for (int i = 0; i < 600; ++i) {
      const std::string name = fmt::format("subject{}", i);
      const bool abnormal = i % 3 == 0;
      labels.push_back({.address = name, .abnormal = abnormal, .group = std::to_string(i % 2)});
      for (size_t n = 1 + random.below(5) + (abnormal ? 3 : 0); n > 0; --n) {
        payments.push_back({fmt::format("payer{}", random.below(900)), name, random.uniform(1, 9),
                            static_cast<Time>(kStart + i * kDay + random.below(kDay))});
      }
    }
  }

  MethodResult result(const std::string& method, const SplitSettings& split,
                      Flags flags = {}) const {
    flags.insert(flags.end(), {{"trees", "60"},
                               {"epochs", "3"},
                               {"gcn-steps", "5"},
                               {"sda-steps", "50"},
                               {"gan-steps", "30"}});
    const Recipe recipe = make_recipe(method, flags);
    return evaluate(ledger_of(payments), labels, {&recipe, 1}, split, "", 1).methods.front();
  }

  static std::vector<std::pair<float, bool>> outputs(const MethodResult& result, size_t count) {
    std::vector<std::pair<float, bool>> found;
    for (const Prediction& p : std::span(result.predictions).first(count))
      found.emplace_back(p.score, p.flagged);
    return found;
  }

  Random random{1};
  std::vector<Payment> payments;
  Labels labels;
};

TEST_F(Evaluating, FindsASignalAndFindsNoneInShuffledLabels) {
  EXPECT_GT(result("hnnd", {.folds = 3}).metrics.roc_auc.value, 0.85);
  for (size_t i = labels.size(); i > 1; --i)
    std::swap(labels[i - 1].abnormal, labels[random.below(i)].abnormal);
  const Metrics chance = result("hnnd", {.folds = 3}).metrics;
  EXPECT_NEAR(chance.roc_auc.value, 0.5, 0.07);
  EXPECT_NEAR(chance.average_precision.value, 1.0 / 3, 0.07);
}

TEST_F(Evaluating, NothingLearnsFromATestFoldsLabels) {
  for (Label& label : labels) label.group = label.group == "0" ? "Train" : "test";
  const Labels original = labels;
  for (const char* method : {"hnnd", "gat", "svd-gan"}) {
    labels = original;
    const MethodResult before = result(method, {.split_column = "part"});
    ASSERT_EQ(before.predictions.size(), 300) << "one for each test label, and no generated row";
    for (Label& label : labels) label.abnormal ^= label.group == "test";
    EXPECT_EQ(outputs(result(method, {.split_column = "part"}), 300), outputs(before, 300))
        << method;
  }
}

TEST_F(Evaluating, ASplitDateHidesLaterTransfersAndLabelsFromTraining) {
  const SplitSettings split{.split_date = format_time(kStart + 400 * kDay)};
  const MethodResult before = result("lstm", split);
  ASSERT_EQ(before.predictions.size(), 200);
  // The LSTM reads an account's own history, so only training could carry these changes over.
  for (int i = 0; i < 400; ++i)
    payments.push_back({"newcomer", labels[i].address, 1e6, kStart + 700 * kDay});
  for (int i = 400; i < 600; ++i) labels[i].abnormal = !labels[i].abnormal;
  EXPECT_EQ(outputs(result("lstm", split), 200), outputs(before, 200));
}

TEST_F(Evaluating, TestsEveryLabelOnceByAFoldColumn) {
  const Metrics metrics = result("original", {.fold_column = "fold"}).metrics;
  EXPECT_EQ(metrics.true_positives + metrics.false_negatives, 200);
  EXPECT_EQ(metrics.true_negatives + metrics.false_positives, 400);
}

TEST_F(Evaluating, KeepsToAFalseAlarmRate) {
  const Metrics metrics = result("statistical", {}, {{"false-alarm-rate", "0.3"}}).metrics;
  EXPECT_NEAR(metrics.false_alarm_rate.value, 0.3, 0.08);
}

TEST_F(Evaluating, NamesASplitThatCannotWork) {
  EXPECT_THAT([&] { result("original", {.split_column = "fold"}); },
              fails_with("takes train or test"));
  EXPECT_THAT([&] { result("original", {.split_date = "2001-01-01"}); },
              fails_with("0 labels to train on"));
}

}  // namespace
}  // namespace chainsift
