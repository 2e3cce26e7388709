#include <fmt/ranges.h>

#include "cli/program.h"
#include "learn/balancer.h"
#include "learn/classifier.h"

namespace chainsift {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kData = " sim/transfers.csv --labels sim/labels.csv" + kQuick;
const std::string kSmall =
    " --runs 1 --trees 5 --epochs 1 --gcn-steps 1 --sda-steps 20 --svd-rank 8 "
    "--gan-steps 20 --adjacency-columns 60 --node2vec-walks 1 sim/transfers.csv --labels "
    "sim/labels.csv ";

class Papers : public Program {
 protected:
  void SetUp() override { simulate(); }

  // How many of the 50 riskiest are abnormal, where chance would find 6.
  int hits(const std::string& scores) const {
    const auto truth = by_address(read("sim/labels.csv"));
    const std::vector<Record> rows = records_of(scores);
    return std::count_if(rows.begin(), rows.begin() + 50, [&](const Record& row) {
      return truth.at(row.at("address")).at("label") == "1";
    });
  }

  void expect_self_contained(const std::string& name, size_t charts) const {
    const std::string page = read(name);
    size_t found = 0;
    for (size_t at = 0; (at = page.find("<figure>", at + 1)) != std::string::npos;) ++found;
    EXPECT_EQ(found, charts);
    for (const char* part : {"<script", "src=", "href=", "nan "}) {
      EXPECT_THAT(page, Not(HasSubstr(part)));
    }
  }
};

TEST_F(Papers, EveryClassifierAndBalancerTrainsSavesAndScores) {
  const auto balancers = BalancerSettings().options().front().choices;
  const auto classifiers = ClassifierSettings().options().front().choices;
  ASSERT_GE(classifiers.size(), balancers.size());
  for (size_t i = 0; i < classifiers.size(); ++i) {
    const std::string recipe =
        "--classifier " + classifiers[i] + " --balancer " + balancers[i % balancers.size()];
    ok(
        fmt::format("train {} --method statistical --fusion sda --tree-rate 0.3 --svm-gamma 0.01 "
                    "--threshold classifier {} -o m",
                    kData, recipe));
    EXPECT_GE(hits(ok("score sim/transfers.csv --model m").out), 18) << recipe;
  }
}

TEST_F(Papers, SvdGanNeedsOnlyEdgesAndScoresAGrownLedgerByProjection) {
  std::string edges = "from,to\n";
  for (const Record& row : records_of(read("sim/transfers.csv"))) {
    edges += row.at("from") + "," + row.at("to") + "\n";
  }
  scratch.write("edges.csv", edges);
  ok("train edges.csv --labels sim/labels.csv --method svd-gan -o m" + kQuick);
  const std::string scores = ok("score edges.csv --model m").out;
  EXPECT_GE(hits(scores), 18);

  // A newcomer deals with the very accounts that the riskiest one dealt with.
  const Record riskiest = records_of(scores).front();
  std::string later = edges;
  for (std::string line : lines_of(edges)) {
    const size_t at = line.find(riskiest.at("address"));
    if (at != std::string::npos) later += line.replace(at, 42, "newcomer") + "\n";
  }
  scratch.write("later.csv", later);
  const Outcome grown = ok("score later.csv --model m");
  EXPECT_THAT(grown.err, Not(HasSubstr("too few")));
  EXPECT_EQ(by_address(grown.out).at("newcomer").at("score"), riskiest.at("score"));

  simulate("--seed 2");
  EXPECT_THAT(ok("score sim/transfers.csv --model m").err, HasSubstr("too few"));
}

TEST_F(Papers, EvaluateWritesAPageOfCurves) {
  const Outcome outcome =
      ok("evaluate" + kData + "--method svd-gan,xgb-graph --folds 2 --report page.html");
  EXPECT_THAT(outcome.out, HasSubstr("svd-gan: A fresh discriminator"));
  expect_self_contained("page.html", 2);
  for (const char* part : {"Precision and recall", "Calibration", "xgb-graph"}) {
    EXPECT_THAT(read("page.html"), HasSubstr(part));
  }
}

TEST_F(Papers, ReproducesHnndsTablesAndSweepsAtSizesThatTheLedgerHas) {
  const Outcome outcome =
      ok("reproduce hnnd" + kSmall + "--size 1800 --method xgb-graph,lstm -o out/new");
  EXPECT_EQ(outcome.out, read("out/new/hnnd.txt"));
  EXPECT_THAT(outcome.out, HasSubstr("900 accounts: 1 run"));
  EXPECT_THAT(outcome.out, HasSubstr("(the whole ledger): 1 run"));
  const auto tables = nlohmann::json::parse(read("out/new/hnnd.json")).at("tables");
  EXPECT_EQ(tables.at("baselines").size(), 9 * 2);
  EXPECT_EQ(tables.at("ablations").size(), 4 * 2);
  EXPECT_EQ(tables.at("attention_size").size(), 4);
  const auto& own = tables.at("ablations").back();
  EXPECT_GT(own.at("roc_auc"), 0.7);
  EXPECT_EQ(tables.at("sequence_length").at(3).at("runs"), own.at("runs")) << "15 is the default";
  EXPECT_NE(tables.at("sequence_length").at(0).at("runs"), own.at("runs"));
  expect_self_contained("out/new/hnnd.html", 4 + 4 + 2 + 2);
}

TEST_F(Papers, ReproducesSvdGansTablesTheSameOnAnyNumberOfThreads) {
  const Outcome outcome = ok("reproduce svd-gan" + kSmall + "--json -o out");
  EXPECT_EQ(outcome.out, read("out/svd-gan.json"));
  EXPECT_EQ(outcome.out, ok("reproduce svd-gan" + kSmall + "--json --threads 1").out);
  const auto tables = outcome.json().at("tables");
  EXPECT_EQ(tables.at("balancers").size(), 9 * 6);
  ASSERT_EQ(tables.at("rivals").size(), 4);
  EXPECT_EQ(tables.at("rivals").back().at("runs"), tables.at("balancers").back().at("runs"));
  EXPECT_GT(outcome.json().at("gan_check"), 0.5);
  expect_self_contained("out/svd-gan.html", 4 + 2);
}

TEST_F(Papers, ReproduceRefusesWhatItWouldIgnore) {
  refused("reproduce sift" + kSmall, 2, "the paper first, hnnd or svd-gan");
  refused("reproduce svd-gan" + kSmall + "--classifier knn", 2, "set --classifier themselves");
  refused("reproduce svd-gan" + kSmall + "--skip-sweeps", 2, "`reproduce hnnd` alone");
  refused("reproduce hnnd" + kSmall + "--min-transfers 2000", 2, "above --max-transfers");
  refused("reproduce hnnd" + kSmall + "-o sim/labels.csv", 1, "cannot create the folder");
}

}  // namespace
}  // namespace chainsift
