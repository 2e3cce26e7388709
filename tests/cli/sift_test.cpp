#include <fmt/format.h>

#include "base/file.h"
#include "base/random.h"
#include "cli/program.h"

namespace chainsift {
namespace {

using testing::HasSubstr;
using testing::Not;

size_t flagged_in(const std::vector<Record>& rows) {
  return std::ranges::count(rows, "true", [](const Record& r) { return r.at("flagged"); });
}

class Sift : public Program {
 protected:
  void SetUp() override { simulate(); }

  // Writes the simulated labels, of one class or of both, for the accounts that `keep` picks.
  template <class Keep>
  void write_labels(const std::string& name, Keep keep) {
    std::string text = "address,label\n";
    for (const Record& r : records_of(read("sim/labels.csv"))) {
      if (keep(r)) text += r.at("address") + "," + r.at("label") + "\n";
    }
    scratch.write(name, text);
  }
};

TEST_F(Sift, IsTheDefaultAndGivesReasonsWithFigures) {
  EXPECT_EQ(ok("train sim/transfers.csv --labels sim/labels.csv -o m --json").json()["method"],
            "sift");
  const std::vector<Record> rows =
      records_of(ok("score sim/transfers.csv --model m --reasons 5").out);
  for (size_t i = 0; i < 5; ++i) {
    EXPECT_EQ(std::ranges::count(rows[i].at("reasons"), ';'), 2) << rows[i].at("reasons");
    EXPECT_THAT(rows[i].at("reasons"), testing::ContainsRegex("[0-9]"));
  }
  EXPECT_EQ(rows[5].at("flagged"), "true");
  EXPECT_EQ(rows[5].at("reasons"), "");
  const auto truth = by_address(read("sim/labels.csv"));
  for (const Record& row : rows) {
    ASSERT_EQ(row.at("status") == "cleared", truth.at(row.at("address")).at("label") == "0");
  }
}

TEST_F(Sift, IgnoresWholeWeeksAndNames) {
  write_labels("some.csv", [](const Record& r) { return r.at("fold") < "3"; });
  ok("train sim/transfers.csv --labels some.csv -o m" + kQuick);
  const auto rename = [](const std::string& address) { return "n" + address.substr(9); };
  std::string transfers = "from,to,value,timestamp\n";
  for (const Record& r : records_of(read("sim/transfers.csv"))) {
    transfers += fmt::format("{},{},{},{}\n", rename(r.at("from")), rename(r.at("to")),
                             r.at("value"), std::stol(r.at("timestamp")) + 200L * 7 * 86400);
  }
  std::string labels = "address,label\n";
  for (const Record& r : records_of(read("some.csv"))) {
    labels += rename(r.at("address")) + "," + r.at("label") + "\n";
  }
  scratch.write("moved.csv", transfers);
  scratch.write("moved-labels.csv", labels);
  const auto moved = by_address(ok("score moved.csv --model m --labels moved-labels.csv").out);
  for (const Record& r :
       records_of(ok("score sim/transfers.csv --model m --labels some.csv").out)) {
    ASSERT_EQ(moved.at(rename(r.at("address"))).at("score"), r.at("score"));
  }
  EXPECT_THAT(ok("score moved.csv --model m").err, HasSubstr("No account that the model knows"));
}

TEST_F(Sift, LearnsFromABlocklistOnATokenOnlyLedger) {
  std::string tokens = "from,to,value,timestamp,asset\n";
  for (const std::string& line : lines_of(read("sim/transfers.csv"))) {
    if (line.starts_with("0x")) tokens += line + ",USDT\n";
  }
  scratch.write("tokens.csv", tokens);
  write_labels("list.csv",
               [](const Record& r) { return r.at("label") == "1" && r.at("fold") != "0"; });
  const Outcome trained = ok("train tokens.csv --labels list.csv -o m" + kQuick);
  EXPECT_THAT(trained.err, testing::AllOf(HasSubstr("Asset: USDT"), HasSubstr("estimates")));
  const auto truth = by_address(read("sim/labels.csv"));
  std::map<std::string, std::vector<Record>> by_class;
  for (const Record& row : records_of(ok("score tokens.csv --model m --labels list.csv").out)) {
    by_class[truth.at(row.at("address")).at("label")].push_back(row);
  }
  EXPECT_LE(flagged_in(by_class["0"]), by_class["0"].size() / 50);

  const nlohmann::json figures =
      ok("evaluate tokens.csv --labels list.csv --json --folds 3" + kQuick).json();
  EXPECT_EQ(figures["estimated"], true);
  EXPECT_GT(figures["methods"][0]["roc_auc"], 0.8);
}

TEST_F(Sift, DoesNotFlagHalfTheLedgerOnTenLabels) {
  std::map<std::string, int> taken;
  write_labels("ten.csv", [&](const Record& r) { return ++taken[r.at("label")] <= 5; });
  ok("train sim/transfers.csv --labels ten.csv -o m");
  EXPECT_LT(flagged_in(records_of(ok("score sim/transfers.csv --model m").out)), 1200 * 0.07);
}

// Such an account looks like a mule, to the model, once its payment goes to a scheme.
TEST_F(Sift, NoMethodFlagsAWalletThatOnlyPaidAListedAccount) {
  const auto labels = by_address(read("sim/labels.csv"));
  for (const std::string method : {"sift", "statistical"}) {
    ok(fmt::format(
        "train sim/transfers.csv --labels sim/labels.csv -o m --false-alarm-rate 0.6 --method {}{}",
        method, kQuick));
    std::string more = "from,to,value,timestamp\n";
    for (const auto& [address, label] : labels) {
      if (label.at("category") != "phishing") continue;
      more += fmt::format("bank,victim{0},5,1650000000\nvictim{0},{0},4.99,1650000300\n", address);
    }
    scratch.write("more.csv", more);
    size_t shielded = 0;
    for (const Record& row :
         records_of(ok("score sim/transfers.csv more.csv --model m --labels sim/labels.csv").out)) {
      if (!row.at("address").starts_with("victim")) continue;
      EXPECT_EQ(row.at("flagged"), "false") << method;
      shielded += row.at("reasons").starts_with("not flagged");
    }
    EXPECT_GT(shielded, 0) << method;
  }
}

TEST_F(Sift, KeepsToAFalseAlarmRate) {
  const auto rate = [&](const std::string& flags) {
    const nlohmann::json figures =
        ok("evaluate sim/transfers.csv --labels sim/labels.csv --json --folds 2" + kQuick + flags)
            .json();
    EXPECT_EQ(figures["estimated"], false);
    return figures["methods"][0]["false_alarm_rate"].get<double>();
  };
  EXPECT_NEAR(rate("--false-alarm-rate 0.2"), 0.2, 0.06);
  EXPECT_LT(rate("--abnormal-only"), 0.03);
}

TEST_F(Sift, SaysWhenDatesAloneTellTheLabelsApart) {
  EXPECT_THAT(ok("train sim/transfers.csv --labels sim/labels.csv -o m" + kQuick).err,
              testing::AllOf(HasSubstr("dates alone"), Not(HasSubstr("apart by dates"))));
  std::map<std::string, long> first_seen;
  for (const Record& r : records_of(read("sim/transfers.csv"))) {
    for (const char* end : {"from", "to"})
      first_seen.emplace(r.at(end), std::stol(r.at("timestamp")));
  }
  std::string labels = "address,label\n";
  for (const auto& [address, time] : first_seen) {
    labels += fmt::format("{},{:d}\n", address, time > 1'655'000'000);
  }
  scratch.write("late.csv", labels);
  const std::string rest = " sim/transfers.csv --labels late.csv --method original" + kQuick;
  EXPECT_THAT(ok("train -o m" + rest).err, HasSubstr("can be told apart by dates alone"));
  EXPECT_THAT(ok("evaluate" + rest).out, HasSubstr("can be told apart by dates alone"));
  EXPECT_GT(ok("evaluate --json" + rest).json()["audit"]["dates"]["roc_auc"], 0.99);
}

// Gangs and honest circles behave alike, so only the labels nearby can tell a newcomer's kind.
class Protections : public Program {
 protected:
  static std::string address(uint64_t number) {
    return fmt::format("0x{:016x}{:016x}{:08x}", mix(number + 1), mix(~number),
                       mix(number + 9) >> 32);
  }
  static std::string member(int circle, int place) { return address(circle * 10 + place); }

  void pay(const std::string& from, const std::string& to, double amount) {
    transfers +=
        fmt::format("{},{},{},{}\n", from, to, amount, 1'600'000'000 + random.below(1 << 20));
  }

  void SetUp() override {
    std::string labels = "address,label,category\n";
    for (int circle = 0; circle < 120; ++circle) {
      for (int place = 0; place < 5; ++place) {
        labels += fmt::format("{},{:d},\n", member(circle, place), circle < 40);
        for (const int step : {1, 2}) {
          pay(member(circle, place), member(circle, (place + step) % 5), 1 + random.below(9));
        }
      }
    }
    scratch.write("labels.csv", labels);
    scratch.write("t.csv", transfers);
    ok("train t.csv --labels labels.csv -o m --trees 60");
  }

  // Receives from two members of a gang, and pays two others.
  void join(const std::string& name, int circle, double received, double paid) {
    for (const int place : {0, 1}) pay(member(circle, place), name, received);
    for (const int place : {2, 3}) pay(name, member(circle, place), paid);
  }

  std::map<std::string, Record> scores(const std::string& flags = "") {
    scratch.write("t.csv", transfers);
    return by_address(ok("score t.csv --model m " + flags).out);
  }

  Random random{5};
  std::string transfers = "from,to,value,timestamp\n";
};

TEST_F(Protections, PayingAScammerMakesAVictimThoughItIsReported) {
  join("accomplice", 0, 6, 4);
  join("victim", 1, 4, 6);
  join("pestered", 2, 0, 0);
  scratch.write("sanctions.csv", "address,label,category\n" + member(1, 2) + ",1,sanctions\n");
  const auto rows = scores("--labels sanctions.csv");
  EXPECT_EQ(rows.at("accomplice").at("flagged"), "true");
  EXPECT_THAT(rows.at("accomplice").at("reasons"), HasSubstr("abnormal"));
  EXPECT_EQ(rows.at("victim").at("flagged"), "false");
  EXPECT_THAT(rows.at("victim").at("reasons"), HasSubstr("probably their victim"));
  EXPECT_EQ(rows.at("pestered").at("flagged"), "false");
  EXPECT_EQ(rows.at("victim").at("amount_to_listed"), "6");
  EXPECT_EQ(rows.at("victim").at("main_listed_counterparty"), member(1, 2));
}

TEST_F(Protections, AnExchangeIsNotFlaggedForDeposits) {
  for (int circle = 0; circle < 10; ++circle) {
    join("exchange", circle, 6, 4);
    join("fence", circle + 10, 6, 4);
  }
  for (int customer = 0; customer < 100; ++customer) pay(address(5000 + customer), "exchange", 3);
  const auto rows = scores();
  EXPECT_EQ(rows.at("fence").at("flagged"), "true");
  EXPECT_EQ(rows.at("exchange").at("flagged"), "false");
}

TEST_F(Protections, PoisoningIsMarkedAndLeavesItsTargetsScoreAlone) {
  const std::string target = address(7000);
  join(target, 50, 6, 4);
  const Record before = scores().at(target);
  const std::string& friendly = member(50, 2);
  const std::string poisoner = friendly.substr(0, 8) + std::string(28, 'e') + friendly.substr(36);
  transfers += fmt::format("{0},{1},0,1700000000\n{0},{1},0.00001,1700000001\n", poisoner, target);
  scratch.write("list.txt", poisoner + "\n");
  const auto rows = scores("--labels list.txt");
  EXPECT_EQ(rows.at(target).at("score"), before.at("score"));
  EXPECT_EQ(rows.at(target).at("poisonings_received"), "2");
  EXPECT_EQ(rows.at(poisoner).at("poisonings_sent"), "2");
}

TEST_F(Protections, FreshLabelsAndCorrectionsNeedNoRetraining) {
  join("near-gang", 0, 6, 4);
  join("near-honest", 50, 6, 4);
  join("cleared", 1, 6, 4);
  const auto before = scores();
  std::string fresh = "address,label\ncleared,0\n";
  for (int place = 0; place < 5; ++place) {
    fresh += fmt::format("{},0\n{},1\n", member(0, place), member(50, place));
  }
  scratch.write("fresh.csv", fresh);
  const auto after = scores("--labels fresh.csv");
  for (const char* name : {"near-gang", "near-honest", "cleared"}) {
    EXPECT_NE(before.at(name).at("flagged"), after.at(name).at("flagged")) << name;
  }
  EXPECT_EQ(after.at("near-honest").at("flagged"), "true");
  EXPECT_EQ(after.at("cleared").at("status"), "cleared");
  EXPECT_EQ(after.at(member(50, 0)).at("status"), "listed");
}

class Fragments : public Sift, public testing::WithParamInterface<std::string> {};

// The ledger is a crawl of the labelled accounts, so all others, victims too, are fragments.
TEST_P(Fragments, AreSeldomFlagged) {
  ok("simulate --accounts 4000 --abnormal-share 0.1 -o sim");
  const auto truth = by_address(read("sim/labels.csv"));
  const auto crawled = [](const Record& r) {
    return r.at("label") == "1" || (r.at("category") == "user" && r.at("address") < "0x2");
  };
  write_labels("crawled.csv", crawled);
  std::string crawl = "from,to,value,timestamp\n";
  for (const std::string& line : lines_of(read("sim/transfers.csv"))) {
    if (line.starts_with("0x") &&
        (crawled(truth.at(line.substr(0, 42))) || crawled(truth.at(line.substr(43, 42))))) {
      crawl += line + "\n";
    }
  }
  scratch.write("crawl.csv", crawl);
  const auto share_flagged = [&](const std::string& flags) {
    ok("train crawl.csv --labels crawled.csv -o m" + kQuick + "--method " + GetParam() + flags);
    std::vector<Record> rows = records_of(ok("score crawl.csv --model m").out);
    std::erase_if(rows, [&](const Record& r) { return crawled(truth.at(r.at("address"))); });
    return 1.0 * flagged_in(rows) / rows.size();
  };
  const double share = share_flagged("");
  EXPECT_LT(share, 0.1);
  EXPECT_LT(share, share_flagged(" --unlabelled-ratio 0") / 2);
}

INSTANTIATE_TEST_SUITE_P(Methods, Fragments, testing::Values("sift", "hnnd", "xgb-graph"));

using BuiltInModel = Sift;

TEST_F(BuiltInModel, ScoresOneHistoryAsInsideAWholeLedger) {
  const Outcome whole = ok("score sim/transfers.csv");
  EXPECT_THAT(whole.err, HasSubstr("taken to be of Ethereum"));
  const Record top = records_of(whole.out).front();
  const std::string& address = top.at("address");
  const std::string other = "0x" + std::string(40, '7');
  std::string own = "from,to,value,timestamp,asset\n";
  for (const std::string& line : lines_of(read("sim/transfers.csv"))) {
    if (line.find(address) != std::string::npos) own += line + ",\n";
  }
  own += fmt::format("{0},{1},0,1650000000,\n{0},{1},900,1650000000,USDT\n", other, address);
  scratch.write("own.csv", own);
  const auto alone = by_address(ok("score own.csv").out);
  EXPECT_EQ(alone.at(address), top);
  EXPECT_EQ(alone.at(other).at("status"), "too-little-history");
}

TEST_F(BuiltInModel, DoesNotGuess) {
  scratch.write("bank.csv", "from,to,value,timestamp\nann,bob,5,1650000000\nbob,cy,5,1650000100\n");
  refused("score bank.csv", 1, "not made for this chain");
  refused("score sim/transfers.csv --chain bsc", 1, "not made for this chain");
  scratch.write("list.txt", "bob\n");
  EXPECT_EQ(records_of(ok("score bank.csv --labels list.txt").out).front().at("status"), "listed");
  scratch.write("bare.csv",
                "from,to\n" + lines_of(read("sim/transfers.csv"))[1].substr(0, 85) + "\n");
  EXPECT_EQ(records_of(ok("score bare.csv").out).front().at("status"), "too-little-history");
}

TEST_F(BuiltInModel, IsSmallAndHoldsNoAddress) {
  const std::string bytes = read_file(project_path("models/ethereum.model"));
  EXPECT_LT(bytes.size(), 2'000'000);
  EXPECT_EQ(bytes.find("nearby-labels"), std::string::npos) << "the one family that keeps any";
}

using StoredModels = Program;

TEST_F(StoredModels, OfFormatOneScoreAsTheyDid) {
  const std::string folder = project_path("tests/fixtures/format-1/");
  for (const std::string method : {"sift", "hnnd", "svd-gan"}) {
    const auto now =
        by_address(ok(fmt::format("score '{0}store' --model '{0}{1}.model'", folder, method)).out);
    const std::vector<Record> then = records_of(read_file(folder + method + "-scores.csv"));
    ASSERT_EQ(now.size(), then.size());
    for (const Record& row : then) {
      const Record& again = now.at(row.at("address"));
      EXPECT_EQ(again.at("status"), row.at("status")) << method;
      if (row.at("score").empty()) continue;
      EXPECT_NEAR(std::stod(again.at("score")), std::stod(row.at("score")), 1e-4) << method;
    }
  }
}

}  // namespace
}  // namespace chainsift
