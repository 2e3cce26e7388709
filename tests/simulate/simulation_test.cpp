#include "simulate/simulation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/file.h"
#include "base/parallel.h"
#include "base/random.h"
#include "support/files.h"

namespace chainsift {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::Lt;

std::vector<SimulatedTransfer> in_time_order(const Simulation& simulation) {
  std::vector<SimulatedTransfer> all;
  for (const auto& region : simulation.regions) all.insert(all.end(), region.begin(), region.end());
  std::ranges::stable_sort(all, {}, &SimulatedTransfer::time);
  return all;
}

size_t abnormal_count(const Simulation& simulation) {
  return std::ranges::count_if(simulation.accounts, is_abnormal, &SimulatedAccount::role);
}

// Simple features of each account, by name.
std::map<std::string, std::vector<double>> simple_features(const Simulation& simulation) {
  struct Side {
    double count = 0, total = 0, largest = 0, round = 0, first = 0, last = 0;
    std::set<uint32_t> others;
  };
  std::vector<std::array<Side, 2>> sides(simulation.accounts.size());
  for (const SimulatedTransfer& t : in_time_order(simulation)) {
    for (const bool out : {false, true}) {
      Side& side = sides[out ? t.from : t.to][out];
      if (side.count++ == 0) side.first = t.time;
      side.last = t.time;
      side.total += t.units;
      side.largest = std::max<double>(side.largest, t.units);
      side.round += t.units % 1000 == 0;
      side.others.insert(out ? t.to : t.from);
    }
  }
  std::map<std::string, std::vector<double>> features;
  for (uint32_t account = 0; account < sides.size(); ++account) {
    const auto& [in, out] = sides[account];
    for (const auto& [name, side] : {std::pair("in ", &in), std::pair("out ", &out)}) {
      const auto add = [&](const char* what, double value) {
        features[std::string(name) + what].push_back(value);
      };
      add("count", side->count);
      add("total", side->total);
      add("mean", side->total / std::max(side->count, 1.0));
      add("largest", side->largest);
      add("round", side->round / std::max(side->count, 1.0));
      add("counterparties", side->others.size());
      add("span", side->last - side->first);
    }
    features["date: first"].push_back(in.first);
    features["date: last"].push_back(std::max(in.last, out.last));
    features["life"].push_back(std::max(in.last, out.last) - in.first);
    features["share spent"].push_back(out.total / std::max(in.total, 1.0));
    features["address"].push_back(std::stod(simulation.address(account)));
  }
  return features;
}

// The best F1 of flagging the accounts on one side of a threshold, and ROC-AUC.
std::pair<double, double> separation(const Simulation& simulation, std::span<const double> values) {
  std::map<double, std::array<double, 2>> levels;
  for (size_t i = 0; i < values.size(); ++i) {
    ++levels[values[i]][is_abnormal(simulation.accounts[i].role)];
  }
  const double positives = abnormal_count(simulation);
  const double negatives = values.size() - positives;
  double normal = 0, abnormal = 0, pairs = 0, f1 = 0;
  for (const auto& [value, counts] : levels) {
    pairs += counts[1] * (normal + counts[0] / 2);
    normal += counts[0];
    abnormal += counts[1];
    f1 = std::max({f1, 2 * abnormal / (positives + abnormal + normal),
                   2 * (positives - abnormal) / (positives + values.size() - abnormal - normal)});
  }
  return {f1, pairs / positives / negatives};
}

TEST(Simulate, DefaultHasEveryRoleHeavyTailsAndEvenFolds) {
  const Simulation simulation = simulate({}, 1);
  EXPECT_EQ(simulation.accounts.size(), 8000);
  EXPECT_EQ(abnormal_count(simulation), 300);
  EXPECT_NEAR(simulation.transfer_count(), 80000, 1600);
  std::set<SimulatedRole> roles;
  std::array<int, kSimulatedFolds> abnormal_in_fold{};
  for (const SimulatedAccount& account : simulation.accounts) {
    roles.insert(account.role);
    abnormal_in_fold.at(account.fold) += is_abnormal(account.role);
  }
  EXPECT_EQ(roles.size(), static_cast<size_t>(SimulatedRole::kCycle) + 1);
  EXPECT_THAT(abnormal_in_fold, testing::Each(AllOf(Gt(50), Lt(70))));
  auto features = simple_features(simulation);
  for (const char* name : {"in count", "out count", "in total"}) {
    std::vector<double>& values = features.at(name);
    std::ranges::sort(values);
    EXPECT_GT(values.back(), 200 * values[values.size() / 2]) << name;
  }
}

TEST(Simulate, NoSingleFeatureSeparatesTheSchemes) {
  for (const uint64_t seed : {1, 2}) {
    const Simulation simulation = simulate({}, seed);
    for (const auto& [name, values] : simple_features(simulation)) {
      const auto [f1, auc] = separation(simulation, values);
      const bool meaningless = name.starts_with("date") || name == "address";
      EXPECT_LT(f1, meaningless ? 0.12 : 0.35) << name;
      EXPECT_NEAR(auc, 0.5, meaningless ? 0.1 : 0.35) << name;
    }
  }
}

TEST(Simulate, KeepsItsPromisesAtAnySize) {
  Random random(1);
  for (uint64_t trial = 0; trial < 120; ++trial) {
    SimulationSettings settings;
    settings.accounts = trial < 3 ? 17000 : trial < 60 ? 24 + trial / 6 : 30 + random.below(500);
    settings.transfers = settings.accounts * (trial < 3 ? 3 + 2 * trial : 3 + random.below(30));
    settings.abnormal_share = std::array{0.0375, 0.5, 0.1, 0.0}[trial % 4];
    settings.days = std::array{365, 1, 30, 3650}[random.below(4)];
    SCOPED_TRACE(trial);
    const Simulation simulation = simulate(settings, trial);
    ASSERT_EQ(simulation.accounts.size(), settings.accounts);
    ASSERT_NEAR(abnormal_count(simulation), settings.abnormal_share * settings.accounts, 0.51);
    ASSERT_NEAR(simulation.transfer_count(), settings.transfers,
                settings.transfers * (trial < 3 ? 0.1 : 0.5));

    std::map<uint32_t, int64_t> balances;
    for (const SimulatedTransfer& t : in_time_order(simulation)) {
      ASSERT_TRUE(t.from != t.to && t.units > 0);
      ASSERT_LT(t.time - kSimulationStart, settings.days * 86400);
      balances[t.to] += t.units;
      const SimulatedRole payer = simulation.accounts.at(t.from).role;
      ASSERT_TRUE((balances[t.from] -= t.units) >= 0 || payer == SimulatedRole::kExchange ||
                  payer == SimulatedRole::kMiningPool);
    }
    ASSERT_EQ(balances.size(), settings.accounts);
  }
}

TEST(Simulate, DependsOnTheSeedAndNotOnThreads) {
  const SimulationSettings settings{.accounts = 17000, .transfers = 60000};
  const Simulation first = simulate(settings, 5);
  set_thread_count(1);
  EXPECT_TRUE(simulate(settings, 5).regions == first.regions);
  set_thread_count(0);
  EXPECT_FALSE(simulate(settings, 6).regions == first.regions);
}

TEST(Simulate, DerivesOneSizeFromTheOtherAndRefusesThoseThatClash) {
  EXPECT_EQ(simulate({.transfers = 2000}, 1).accounts.size(), 200);
  EXPECT_THAT([] { simulate({.accounts = 5}, 1); }, fails_with("at least 24"));
  EXPECT_THAT([] { simulate({.accounts = 100, .transfers = 100}, 1); },
              fails_with("at least 300 transfers"));
}

TEST(Simulate, FilesAndLedgerHoldTheSameTransfers) {
  const Simulation simulation =
      simulate({.accounts = 9000, .transfers = 30000, .labelled_share = 0.5}, 3);
  std::string transfers = "from,to,value,timestamp\n";
  std::multiset<std::string> rows;
  for (const SimulatedTransfer& t : in_time_order(simulation)) {
    transfers += *rows.insert(
        fmt::format("{},{},{},{}\n", simulation.address(t.from), simulation.address(t.to),
                    Amount(t.units, -kSimulatedDecimals).to_string(), t.time));
  }
  const Scratch scratch;
  const auto files = write_simulation(simulation, scratch.path("new/folder"), TableFormat::kCsv);
  EXPECT_TRUE(read_file(files.transfers) == transfers);

  const Ledger ledger = simulated_ledger(simulation);
  std::multiset<std::string> ledger_rows;
  for (size_t row = 0; row < ledger.transfer_count(); ++row) {
    const Transfer t = ledger.segments()[0].transfer(row);
    ledger_rows.insert(fmt::format("{},{},{},{}\n", ledger.address(t.from), ledger.address(t.to),
                                   t.amount->to_string(), t.time));
  }
  EXPECT_TRUE(ledger_rows == rows);

  const Labels labels = simulated_labels(simulation);
  EXPECT_NEAR(labels.size(), 4500, 200);
  EXPECT_EQ(match_labels(labels, ledger).size(), labels.size());
  EXPECT_TRUE(std::ranges::is_sorted(labels, {}, &Label::address));
  EXPECT_THAT(labels[0].address, testing::MatchesRegex("0x[0-9a-f]{40}"));
  std::string label_rows = "address,label,category,fold\n";
  for (const Label& label : labels) {
    label_rows +=
        fmt::format("{},{:d},{},{}\n", label.address, label.abnormal, label.category, label.group);
  }
  EXPECT_TRUE(read_file(files.labels) == label_rows);
}

TEST(Simulate, WritesParquetOrSaysWhyNot) {
  const Simulation simulation = simulate({.accounts = 30}, 1);
  const Scratch scratch;
  write_simulation(simulation, scratch.path(), TableFormat::kParquet);
  EXPECT_THAT(read_file(scratch.path("transfers.parquet")), testing::EndsWith("PAR1"));
  EXPECT_THAT([&] { write_simulation(simulation, scratch.path("labels.csv"), TableFormat::kCsv); },
              fails_with("cannot create the folder"));
}

}  // namespace
}  // namespace chainsift
