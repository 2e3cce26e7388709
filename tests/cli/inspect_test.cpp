#include "base/file.h"
#include "cli/program.h"
#include "support/exports.h"

namespace chainsift {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Inspect : public Program {
 protected:
  void SetUp() override {
    scratch.write("export.csv",
                  spelt_out(kEtherscanHeader + etherscan_row(1, "@b", "@a", "0.1", "0") +
                            etherscan_row(2, "@a", "@c", "0", "33.066915805160912602") +
                            etherscan_row(3, "@a", "@c", "0", "5", "Error(0)")));
  }
};

TEST_F(Inspect, SaysWhatWasReadAndLeftOut) {
  json facts = ok("inspect export.csv --json").json();
  EXPECT_EQ(facts["formats"][0]["name"], "Etherscan CSV");
  EXPECT_EQ(facts["assets"][0]["symbol"], "ETH");
  EXPECT_EQ(facts["subjects"][0]["address"], spelt_out("@a"));
  EXPECT_EQ(facts["subjects"][0]["lacks"], json({"internal", "tokens"}));
  EXPECT_EQ(facts["subjects"][0]["partial"], true);
  for (const char* key : {"formats", "assets", "subjects", "notes"}) facts.erase(key);
  EXPECT_EQ(facts, R"({"files": 1, "rows": 3, "transfers": 2, "accounts": 3, "chain": "ethereum",
      "first": "2020-09-13T12:26:41Z", "last": "2020-09-13T12:26:42Z",
      "native_total": "33.166915805160912602", "skipped": {"failed": 1}})"_json);

  const std::string text = ok("inspect - <export.csv").out;
  for (const char* part : {"2 transfers among 3 accounts", "Chain: ethereum", "failed",
                           "33.166915805160912602", "export of its internal transactions"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST_F(Inspect, TakesColumnsWithCommasOrOneAtATime) {
  scratch.write("own.csv", "Giver,Taker,Worth\na,b,0.5\nb,c,2.25\n");
  for (const std::string columns :
       {"from=Giver,to=Taker,value=Worth", "from=Giver --columns to=Taker,value=Worth"}) {
    const json facts = ok("inspect own.csv --json --columns " + columns).json();
    EXPECT_EQ(facts["accounts"], 3);
    EXPECT_EQ(facts["native_total"], "2.75");
  }
}

TEST_F(Inspect, HasNullsAndZerosForAnEmptyExport) {
  scratch.write("empty.csv", "from,to,value,timestamp\n");
  const json facts = ok("inspect empty.csv --json").json();
  EXPECT_EQ(facts["first"], nullptr);
  EXPECT_EQ(facts["native_total"], "0");
  EXPECT_EQ(facts["skipped"], json::object());
}

TEST_F(Inspect, GivesTheSameInstantInAnyTimeZoneAndLocale) {
  scratch.write("times.csv",
                "from,to,value,time\na,b,0.5,1618760812\na,b,0.5,1618760812000\n"
                "a,b,0.5,2021-04-18T11:46:52-04:00\na,b,0.5,2021-04-18 15:46:52 UTC\n"
                "a,b,0.5,2021-04-18 15:46:52\n");
  setenv("TZ", "JST-9", 1);
  setenv("LC_ALL", "de_DE.UTF-8", 1);
  const json facts = ok("inspect times.csv --json").json();
  unsetenv("TZ");
  unsetenv("LC_ALL");
  EXPECT_EQ(facts["first"], "2021-04-18T15:46:52Z");
  EXPECT_EQ(facts["last"], facts["first"]);
  EXPECT_EQ(facts["native_total"], "2.5");
}

TEST_F(Inspect, CountsMatchingAndConflictingLabels) {
  scratch.write("scams.txt", spelt_out("@B\n@c\n@f\n"));
  scratch.write("own.csv", spelt_out("address,label\n@c,0\n"));
  const std::string command = "inspect export.csv --labels scams.txt --labels own.csv";
  const json labels = ok(command + " --json").json()["labels"];
  EXPECT_EQ(labels["accounts"], 3);
  EXPECT_EQ(labels["matched"], 2);
  EXPECT_EQ(labels["matched_abnormal"], 1);
  EXPECT_EQ(labels["conflicts"], json::array({spelt_out("@c")}));
  EXPECT_THAT(ok(command).out, HasSubstr("2 in the ledger (1 abnormal, 1 normal)"));
}

TEST_F(Inspect, KeepsATokensNameFromTheTerminal) {
  scratch.write("spam.csv", "from,to,value,symbol\na,b,1,\x1b[2J\xff\n");
  EXPECT_THAT(ok("inspect spam.csv").out, testing::Not(HasSubstr("\x1b")));
  EXPECT_EQ(ok("inspect spam.csv --json").json()["assets"].size(), 1);
}

// The published figures count rows, where a ledger counts transfers.
json as_a_ledger_counts(const std::string& name, json figures) {
  // Whole Bitcoin transactions, less change and outputs with no payer or payee. These were derived
  // from the samples by a separate script.
  const json derived = R"({
    "bitcoin-etl/enriched-50001.jsonl": {"succeeded": 5},
    "bitcoin-etl/not-enriched-50001.jsonl":
        {"succeeded": 2, "distinct_addresses": 2, "sum_coins": "100"},
    "bitcoin-etl/dogecoin.jsonl":
        {"succeeded": 1, "distinct_addresses": 1, "sum_coins": "149620.0001"},
    "esplora/address-txs.json": {"succeeded": 97, "sum_coins": "0.00073846"},
    "esplora/tx-coinjoin.json": {"succeeded": 9},
    "esplora/tx-batch.json": {"succeeded": 143},
    "esplora/tx-bare-multisig.json": {"succeeded": 2, "sum_coins": "0.46452304"},
    "esplora/tx-unconfirmed.json": {"succeeded": 0, "distinct_addresses": 0, "sum_coins": "0"}
  })"_json;
  figures.update(derived.value(name, json::object()));
  // One account does nothing but create a contract that the file does not name.
  if (name == "ethereum-etl-transactions/17173049.csv") figures["distinct_addresses"] = 437;
  // They leave out its one TRC-10 transfer.
  if (name == "trongrid/account-transactions.json") {
    figures.update({{"succeeded", 8}, {"distinct_addresses", 9}});
  }
  if (name.starts_with("ethereum-etl-blocks")) return {{"rows", figures["rows"]}};
  return figures;
}

void expect_token_totals(const json& facts, const json& figures) {
  std::map<std::string, json> assets;
  for (const json& asset : facts["assets"]) assets[asset["id"]] = asset;
  const auto digits = [](std::string total) {
    std::erase(total, '.');
    total.erase(total.find_last_not_of('0') + 1);
    return total.erase(0, total.find_first_not_of('0'));
  };
  for (const char* key : {"sum_by_token_whole", "sum_by_token_raw"}) {
    const json totals = figures.value(key, json::object());
    for (const auto& [token, total] : totals.items()) {
      // One sample names its token only in the name that it was downloaded under.
      const json& asset = totals.size() == 1 ? facts["assets"][0] : assets[token];
      if (figures.contains("decimals_as_given")) {
        EXPECT_EQ(digits(asset.at("total")), digits(total)) << token;
      } else {
        EXPECT_EQ(asset.at("total"), total) << token;
      }
    }
  }
}

TEST_F(Inspect, AgreesWithTheFiguresOfRealSamples) {
  const std::string answers = shared_path("formats/expected.json");
  if (answers.empty()) GTEST_SKIP() << "the samples in ../shared/formats are not there";
  const json samples = json::parse(read_file(answers))["samples"];
  ASSERT_FALSE(samples.empty());
  for (const auto& [name, published] : samples.items()) {
    SCOPED_TRACE(name);
    const std::string path = "'" + shared_path("formats/" + name) + "'";
    if (published.contains("error_code")) {
      refused("inspect " + path, 1, "service's error");
      continue;
    }
    if (name.starts_with("labels-")) {
      const json labels = ok("inspect export.csv --json --labels " + path).json()["labels"];
      EXPECT_EQ(labels["rows"], published["rows"]);
      // A mixer's tags are neither accusations nor clearances.
      const bool mixer = name.ends_with("tornado_cash.yaml");
      EXPECT_EQ(labels["accounts"], mixer ? json(0) : published["distinct_addresses"]);
      EXPECT_EQ(labels["abnormal"], published.value("tags_with_abuse", labels["accounts"]));
      continue;
    }
    json facts = ok("inspect --json " + path).json();
    const json figures = as_a_ledger_counts(name, published);
    if (!published.contains("inputs")) {
      facts["transfers"] = facts["transfers"].get<int>() + facts["skipped"].value("no receiver", 0);
    }
    facts["failed"] = facts["skipped"].value("failed", 0);
    for (const auto& [ours, theirs] : {std::pair{"rows", "rows"},
                                       {"transfers", "succeeded"},
                                       {"failed", "failed"},
                                       {"accounts", "distinct_addresses"},
                                       {"first", "first_utc"},
                                       {"last", "last_utc"}}) {
      EXPECT_EQ(facts[ours], figures.value(theirs, facts[ours])) << ours;
    }
    const json coins = figures.value("sum_coins", json());
    EXPECT_EQ(facts["native_total"], coins.is_null() ? json("0") : coins);
    expect_token_totals(facts, figures);
  }
}

}  // namespace
}  // namespace chainsift
