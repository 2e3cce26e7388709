#include <set>

#include "evaluate/evaluation.h"
#include "evaluate/reproduce/protocol.h"
#include "evaluate/reproduce/subgraph.h"
#include "support/files.h"
#include "support/ledgers.h"

namespace chainsift {
namespace {

// 30 abnormal and 120 normal accounts, paid by some of 40 payers whatever their class.
class Papers : public testing::Test {
 protected:
  Papers() {
    for (int i = 0; i < 150; ++i) {
      labels.push_back({.address = fmt::format("subject{}", i),
                        .abnormal = i % 5 == 0,
                        .group = i % 2 == 0 ? "train" : "test"});
      for (int n = 0; n < 3 + i % 4; ++n) pay(labels.back().address);
    }
  }

  void pay(const std::string& address, double amount = 1) {
    payments.push_back({fmt::format("payer{}", random.below(40)), address,
                        amount * random.uniform(),
                        static_cast<Time>(1'600'000'000 + random.below(1'000'000))});
  }

  static void expect_tested(const ResultTable& table, size_t abnormal, size_t normal) {
    for (const auto& [cell, runs] : table.runs) {
      for (const Metrics& run : runs) {
        EXPECT_EQ(run.true_positives + run.false_negatives, abnormal) << cell.first;
        EXPECT_EQ(run.true_negatives + run.false_positives, normal) << cell.first;
      }
    }
  }

  Random random{1};
  std::vector<Payment> payments;
  Labels labels;
  ReproduceSettings settings{.runs = 1,
                             .skip_sweeps = true,
                             .recipe = {{"trees", "5"},
                                        {"epochs", "1"},
                                        {"gcn-steps", "1"},
                                        {"sda-steps", "5"},
                                        {"gan-steps", "10"},
                                        {"svd-rank", "8"}}};
};

TEST_F(Papers, NoGeneratedRowReachesATestFoldOrComesFromOne) {
  for (const char* balancer : {"over", "smote", "gan"}) {
    const Recipe recipe = settings.recipe_of("original", {{"balancer", balancer}});
    const auto predictions = [&](const std::vector<Payment>& all) {
      return evaluate(ledger_of(all), labels, {&recipe, 1}, {.split_column = "part"}, "", 1)
          .methods.front()
          .predictions;
    };
    const std::vector<Prediction> before = predictions(payments);
    ASSERT_EQ(before.size(), 75);
    EXPECT_EQ(std::ranges::count(before, true, &Prediction::abnormal), 15);

    // If the balancer saw the abnormal test rows, changing them would change the model.
    std::vector<Payment> changed = payments;
    for (Payment& payment : changed) {
      const Label& label = *std::ranges::find(labels, payment.to, &Label::address);
      if (label.abnormal && label.group == "test") payment.amount *= 1000;
    }
    const std::vector<Prediction> after = predictions(changed);
    std::set<float> scores;
    for (size_t i = 0; i < before.size(); ++i) {
      if (before[i].abnormal) continue;
      EXPECT_EQ(after[i].score, before[i].score) << balancer;
      scores.insert(before[i].score);
    }
    EXPECT_GT(scores.size(), 3);
  }
}

TEST_F(Papers, SvdGanTestsRealAccountsAloneAndFindsNothingInNoise) {
  settings.runs = 4;
  const Reproduction result = reproduce_svd_gan(ledger_of(payments), labels, settings);
  for (const ResultTable& table : result.tables) expect_tested(table, 6, 24);
  // Rows generated before the split would let these recognise the test accounts.
  for (const char* row : {"OS", "SVD_OS", "GAN_SVD", "SVD_GAN"}) {
    EXPECT_LT(result.tables[0].figure(row, "tree", &Metrics::roc_auc).value, 0.7) << row;
  }
}

TEST_F(Papers, SvdGanSamplesThePapersMixAndFillsUpABlocklist) {
  std::erase_if(labels, [](const Label& label) { return !label.abnormal; });
  settings.size = 135;
  expect_tested(reproduce_svd_gan(ledger_of(payments), labels, settings).tables[0], 2, 25);
  settings.size = 60;
  EXPECT_THAT([&] { reproduce_svd_gan(ledger_of(payments), labels, settings); },
              fails_with("4 abnormal and 56 normal accounts"));
}

TEST_F(Papers, HnndCleansAndCountsUnlabelledAccountsAsNormal) {
  for (int i = 0; i < 1001; ++i) payments.push_back({"busy", "busier", 1, 1'600'000'000});
  labels.push_back({.address = "busy"});
  const Reproduction result = reproduce_hnnd(ledger_of(payments), labels, settings);
  // 74 subjects have 5 or 6 transfers, and so have all 40 payers.
  EXPECT_THAT(result.remarks.back(),
              testing::HasSubstr("192 accounts (the whole ledger): 1 run. The cleaning kept 114 on "
                                 "average, 14 of them abnormal"));
  for (const ResultTable& table : result.tables) expect_tested(table, 3, 20);
  settings.min_transfers = 7;
  EXPECT_THAT([&] { reproduce_hnnd(ledger_of(payments), labels, settings); },
              fails_with("Lower --min-transfers"));
}

TEST(WalkSubgraph, KeepsEveryTransferOfAConnectedStretch) {
  std::vector<Payment> ring;
  ring.reserve(600);
  for (int i = 0; i < 600; ++i) {
    ring.push_back({std::to_string(i % 300), std::to_string((i + 1) % 300)});
  }
  const Ledger ledger = ledger_of(ring);
  Random random(1);
  const Ledger part = walk_subgraph(ledger, Graph(ledger, {}), 12, random);
  EXPECT_EQ(part.account_count(), 12);
  EXPECT_EQ(part.transfer_count(), 2 * 11);
  EXPECT_EQ(walk_subgraph(ledger, Graph(ledger, {}), 301, random).transfer_count(), 600);
}

TEST(WalkSubgraph, LeavesAComponentThatItHasExhausted) {
  std::vector<Payment> pairs = {{"alone", "alone"}};
  for (int i = 0; i < 50; ++i) pairs.push_back({fmt::format("a{}", i), fmt::format("b{}", i)});
  const Ledger ledger = ledger_of(pairs);
  Random random(1);
  EXPECT_GE(walk_subgraph(ledger, Graph(ledger, {}), 100, random).account_count(), 99);
}

TEST(ResultTable, AveragesTheRunsInWhichAFigureIsDefined) {
  ResultTable table;
  for (const double value : {0.2, double{NAN}, 0.6}) {
    table.add("row", "column", {.precision = {value}, .recall = {NAN}});
  }
  const Estimate precision = table.figure("row", "column", &Metrics::precision);
  EXPECT_DOUBLE_EQ(precision.value, 0.4);
  EXPECT_EQ(std::pair(precision.low, precision.high), std::pair(0.2, 0.6));
  EXPECT_TRUE(std::isnan(table.figure("row", "column", &Metrics::recall).value));
}

}  // namespace
}  // namespace chainsift
