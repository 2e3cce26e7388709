#include <fmt/ranges.h>

#include "base/random.h"
#include "cli/program.h"
#include "detect/recipe.h"

namespace chainsift {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const std::string kTrain = "train sim/transfers.csv --labels sim/labels.csv" + kQuick;

class TrainAndScore : public Program {
 protected:
  void SetUp() override { simulate(); }
};

TEST_F(TrainAndScore, RanksEveryAccountOfALedgerThatItNeverSaw) {
  EXPECT_THAT(ok(kTrain + "--method hnnd -o m").err, HasSubstr("Asset: the native coin"));
  simulate("--seed 2");
  const Outcome scored = ok("score sim/transfers.csv --model m");
  EXPECT_THAT(scored.out, StartsWith("address,score,flagged,status"));
  EXPECT_THAT(scored.err, testing::Not(HasSubstr("\r"))) << "no progress in a pipe";
  const std::vector<Record> rows = records_of(scored.out);
  const auto truth = by_address(read("sim/labels.csv"));
  ASSERT_EQ(rows.size(), truth.size());
  int found = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i > 0) {
      ASSERT_LE(std::stod(rows[i].at("score")), std::stod(rows[i - 1].at("score")));
      ASSERT_LE(rows[i].at("flagged"), rows[i - 1].at("flagged"));
    }
    found += i < 50 && truth.at(rows[i].at("address")).at("label") == "1";
  }
  EXPECT_GE(found, 20) << "chance would find 6";
}

class EveryMethod : public TrainAndScore, public testing::WithParamInterface<std::string> {};

TEST_P(EveryMethod, IgnoresTheOrderOfRowsAndTheNumberOfThreads) {
  const std::string train = kTrain + "--method " + GetParam();
  ok(train + " -o first --threads 1");
  const std::string first = ok("score sim/transfers.csv --model first --threads 1").out;
  Random random(1);
  for (const char* name : {"sim/transfers.csv", "sim/labels.csv"}) {
    std::vector<std::string> lines = lines_of(read(name));
    const std::string header = lines.front();
    lines.erase(lines.begin());
    random.shuffle(lines);
    scratch.write(name, fmt::format("{}\n{}\n", header, fmt::join(lines, "\n")));
  }
  ok(train + " -o second");
  EXPECT_TRUE(read("first") == read("second"));
  EXPECT_TRUE(ok("score sim/transfers.csv --model second").out == first);
  const std::vector<Record> rows = records_of(first);
  EXPECT_NE(rows.front().at("score"), rows.back().at("score"));
}

INSTANTIATE_TEST_SUITE_P(Recipes, EveryMethod, testing::ValuesIn(method_names()));

TEST_F(TrainAndScore, RefusesADamagedOrNewerModelByName) {
  ok(kTrain + "--method original -o m");
  const std::string model = read("m");
  const auto with = [&](const std::string& bytes, const std::string& message) {
    scratch.write("bad.model", bytes);
    refused("score sim/transfers.csv --model bad.model -o out.csv", 1, message);
    EXPECT_FALSE(exists("out.csv"));
  };
  std::string flipped = model;
  flipped[model.size() / 2] ^= 1;
  with(flipped, "bad.model is damaged");
  with(model.substr(0, model.size() - 1), "bad.model is damaged");
  with(model + "x", "bad.model is damaged");
  with("", "bad.model is not a chainsift model");
  std::string newer = model;
  newer[16] = 9;
  with(newer, "bad.model is a model of format 9, newer");
}

TEST_F(TrainAndScore, RescalesScoresToABaseRateAndKeepsTheFlags) {
  const double trained_at = ok(kTrain + "--method original --json -o m").json()["base_rate"];
  const Record before = records_of(ok("score sim/transfers.csv --model m").out).front();
  const Record after =
      records_of(ok("score sim/transfers.csv --model m --base-rate 0.001").out).front();
  const auto odds = [](double p) { return p / (1 - p); };
  EXPECT_NEAR(odds(std::stod(after.at("score"))) / odds(std::stod(before.at("score"))),
              odds(0.001) / odds(trained_at), 1e-5);
  EXPECT_EQ(after.at("flagged"), "true");
}

TEST_F(TrainAndScore, ScoresNamedAccountsAsInAFullRun) {
  ok(kTrain + "--method hnnd -o m");
  const std::vector<std::string> all = lines_of(ok("score sim/transfers.csv --model m").out);
  scratch.write("some.txt", "nobody\n" + all[40].substr(0, 42) + "\n");
  const std::vector<std::string> some =
      lines_of(ok("score sim/transfers.csv --model m --accounts some.txt").out);
  ASSERT_EQ(some.size(), 3);
  EXPECT_EQ(some[1], all[40]);
  EXPECT_THAT(some[2], StartsWith("nobody,,false,too-little-history"));
}

TEST_F(TrainAndScore, WritesTheFormatOfTheFilesEnding) {
  ok(kTrain + "--method original -o m");
  ok("score sim/transfers.csv --model m -o s.jsonl");
  EXPECT_EQ(nlohmann::json::parse(lines_of(read("s.jsonl")).front())["flagged"], true);
  ok("score sim/transfers.csv --model m -o s.parquet");
  EXPECT_THAT(read("s.parquet"), StartsWith("PAR1"));
  refused("score sim/transfers.csv --model m -o s.xlsx", 2, ".csv");
  refused("score sim/transfers.csv --model m -o sim/transfers.csv", 2, "also read");
}

TEST_F(TrainAndScore, NeedsLabelsThatMatch) {
  scratch.write("other.csv", "address,label\nx,1\ny,0\n");
  refused("train sim/transfers.csv --labels other.csv -o m", 1, "none of the 2 labels matches");
  refused("train sim/transfers.csv -o m", 2, "--labels");
  EXPECT_FALSE(exists("m"));
}

TEST_F(TrainAndScore, RanksAnomaliesWithNoLabels) {
  ok("train sim/transfers.csv --method reconstruction-error -o m" + kQuick);
  const std::vector<Record> rows = records_of(ok("score sim/transfers.csv --model m").out);
  EXPECT_NEAR(std::ranges::count(rows, "true", [](const Record& r) { return r.at("flagged"); }),
              static_cast<double>(rows.size()) / 100, 2);
}

TEST_F(TrainAndScore, ProjectsALaterLedgerAndSaysWhenItCannot) {
  EXPECT_THAT(ok(kTrain + "--method svd-gan -o m").err, HasSubstr("fresh discriminator"));
  const Record known = records_of(ok("score sim/transfers.csv --model m").out).front();
  scratch.write("later.csv", "from,to\nnewcomer," + known.at("address") + "\nx,y\ny,z\n");
  const Outcome later = ok("score later.csv --model m");
  EXPECT_THAT(later.err, HasSubstr("too few"));
  EXPECT_EQ(by_address(later.out).at("newcomer").at("status"), "scored");
  EXPECT_EQ(by_address(later.out).at("y").at("status"), "too-little-history");
}

TEST_F(TrainAndScore, TakesARecipeOfTheUsersOwn) {
  for (const char* classifier :
       {"svm", "logistic", "tree", "knn", "adaboost", "forest", "xgboost"}) {
    ok(kTrain +
       "--features original,adjacency --adjacency-columns 40 --balancer smote --balance-first "
       "--fusion svd --fusion-rank 6 -o m --classifier " +
       classifier);
    const std::vector<Record> rows = records_of(ok("score sim/transfers.csv --model m").out);
    EXPECT_EQ(rows.front().at("status"), "scored") << classifier;
  }
}

TEST_F(TrainAndScore, KeepsToOneAsset) {
  std::string mixed = "from,to,value,timestamp,asset\n";
  std::string other = mixed;
  std::string larger = mixed;
  const std::vector<std::string> lines = lines_of(read("sim/transfers.csv"));
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string ends = lines[i].substr(0, 86);
    mixed += lines[i] + ",USDT\n" + (i % 9 == 0 ? ends + "5,1650000000,DAI\n" : "");
    larger += lines[i] + ",USDT\n" + (i % 9 == 0 ? ends + "7000,1650000000,DAI\n" : "");
    other += lines[i] + ",DAI\n";
  }
  scratch.write("mixed.csv", mixed);
  scratch.write("larger.csv", larger);
  scratch.write("other.csv", other);
  const std::string train =
      "train mixed.csv --labels sim/labels.csv --method statistical -o m" + kQuick;
  EXPECT_THAT(ok(train + "--asset dai").err, HasSubstr("Asset: DAI"));
  refused(train + "--asset WBTC", 1, "no asset 'WBTC'");
  EXPECT_THAT(ok(train).err, HasSubstr("Asset: USDT"));
  EXPECT_TRUE(ok("score mixed.csv --model m").out == ok("score larger.csv --model m").out);
  refused("score other.csv --model m", 1, "amounts of USDT, and this ledger has none");
}

TEST_F(TrainAndScore, WritesFeaturesAndEmbeddings) {
  const Record plain = records_of(ok("features sim/transfers.csv").out).front();
  EXPECT_EQ(plain.size(), 1 + 36);
  ok(kTrain + "--method hnnd -o m");
  ok("features sim/transfers.csv --model m -o f.csv");
  const Record learned = records_of(read("f.csv")).front();
  EXPECT_EQ(learned.at("amount_sum"), plain.at("amount_sum"));
  for (const char* name : {"t2gat_8", "structure_8", "fused_1"})
    EXPECT_TRUE(learned.contains(name));
  EXPECT_EQ(lines_of(ok("features sim/transfers.csv --model m --describe").out).size(),
            learned.size());
}

}  // namespace
}  // namespace chainsift
