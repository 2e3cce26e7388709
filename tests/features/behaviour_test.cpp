#include <gmock/gmock.h>

#include <set>

#include "support/feature_rows.h"

namespace chainsift {
namespace {

constexpr Time kMonday = 1'600'041'600;
constexpr Time kHour = 3600;

const std::vector<Payment> kStory = {
    {"v1", "a", 1, kMonday},
    {"v2", "a", 2.5, kMonday + kHour / 2},
    {"v3", "a", 0.123456789, kMonday + 2 * kHour},
    {"v1", "a", 1, kMonday + 3 * kHour},
    {"a", "cash", 4.6, kMonday + 4 * kHour},
    {"v4", "a", 10, kMonday + 120 * kHour},
    {"a", "v1", 5, kMonday + 144 * kHour},
};

TEST(Behaviour, MatchesAHistoryWorkedOutByHand) {
  const FeatureRows rows("behaviour", kStory);
  const std::map<std::string, double> expected = {
      {"in_transfers", 5},
      {"senders", 4},
      {"in_one_off", 0.75},
      {"in_main_party", 0.4},
      {"in_main_party_amount", 0.7},
      {"in_late_parties", 0.25},
      {"counterparties", 5},
      {"both_ways", 0.2},
      {"paid_back", 0.25},
      {"in_round", 0.8},
      {"in_long", 0.2},
      {"in_digits", 13.0 / 5},
      {"in_distinct", 0.8},
      {"in_most_repeated", 2},
      {"in_smallest", 0.123456789},
      {"sent_on", 0.65},
      {"in_days", 2},
      {"in_hour_share", 0.4},
      {"in_day_share", 0.8},
      {"in_half_time", 2 * kHour},
      {"in_gap_shortest", kHour / 2},
      {"lifetime", 144 * kHour},
      {"weekend", 2.0 / 7},
      {"idle", 116.0 / 144},
      {"alternation", 0.5},
      {"receipts_before_paying", 4},
      {"quick", 0.5},
      {"first_wait", 4 * kHour},
      {"last_wait", 24 * kHour},
      {"receiving_after", -1},
      {"sweeps", 0.5},
      {"uncovered", 0},
      {"peak_balance", 0.7},
      {"final_balance", 0.5},
      // First in, first out: 0.023456789 of the fourth receipt waits for the second payment.
      {"holding_time",
       kHour *
           (4 + 2.5 * 3.5 + 0.123456789 * 2 + 0.976543211 + 0.023456789 * 141 + 4.976543211 * 24) /
           9.6},
  };
  for (const auto& [name, value] : expected) EXPECT_FLOAT_EQ(rows("a", name), value) << name;
}

TEST(Behaviour, IsToldInPlainWordsWithItsFigures) {
  const FeatureRows rows("behaviour", kStory);
  EXPECT_EQ(rows.told("a", "in_one_off"), "3 of 4 senders paid it only once");
  EXPECT_EQ(rows.told("a", "lifetime"), "it was active for 6 days");
  EXPECT_EQ(rows.told("a", "sweeps"), "50% of its payments emptied it");
  EXPECT_EQ(rows.told("cash", "in_transfers"), "it received 1 transfer");
  EXPECT_EQ(rows.told("cash", "out_one_off"), "it sent nothing");
}

TEST(Behaviour, CountsAndWindowsMatchTheirPlainTwin) {
  Random random(8);
  std::vector<Payment> payments = random_payments(30, 600, random);
  std::erase_if(payments, [](const Payment& p) { return p.asset != "native"; });
  const FeatureRows rows("behaviour", payments);
  std::erase_if(payments, [](const Payment& p) { return p.amount == 0 || p.from == p.to; });
  for (const std::string& address : rows.addresses()) {
    std::map<std::string, int> senders;
    std::set<double> amounts;
    std::vector<Time> times;
    for (const Payment& p : payments) {
      if (p.to != address) continue;
      ++senders[p.from];
      amounts.insert(p.amount);
      times.push_back(p.time);
    }
    if (times.size() < 2) continue;
    double busiest = 0;
    for (const Time start : times) {
      busiest = std::max<double>(
          busiest, std::ranges::count_if(times, [&](Time t) { return t - start < 24 * kHour; }));
    }
    const double one_off = std::ranges::count(senders, 1, [](const auto& s) { return s.second; });
    EXPECT_EQ(rows(address, "senders"), senders.size());
    EXPECT_FLOAT_EQ(rows(address, "in_one_off"), one_off / senders.size());
    EXPECT_FLOAT_EQ(rows(address, "in_distinct"), 1.0 * amounts.size() / times.size());
    EXPECT_EQ(rows(address, "in_busiest_day"), busiest);
  }
}

TEST(Behaviour, IgnoresThePriceAndTransfersOfNothing) {
  std::vector<Payment> changed = kStory;
  for (Payment& payment : changed) payment.amount *= 1000;
  changed.push_back({"spammer", "a", 0, kMonday + 500 * kHour});
  changed.push_back({"a", "a", 3, kMonday + 600 * kHour});
  EXPECT_THAT(FeatureRows("behaviour", changed).row("a"),
              testing::Pointwise(testing::FloatEq(), FeatureRows("behaviour", kStory).row("a")));
}

TEST(Neighbourhood, DescribesEachSideAndComparesAmounts) {
  const FeatureRows rows("neighbourhood", {{"big", "a", 1, 0},
                                           {"big", "x", 100, 50},
                                           {"big", "y", 10'000, 99},
                                           {"lone", "a", 7, 60},
                                           {"a", "z", 8, 70}});
  EXPECT_EQ(rows.told("a", "senders_alone"), "1 of 2 senders dealt with no one else");
  EXPECT_EQ(rows.told("a", "senders_most"), "its busiest sender dealt with 3 accounts");
  EXPECT_FLOAT_EQ(rows("a", "senders_sent"), (std::log(4) + std::log(2)) / 2);
  EXPECT_FLOAT_EQ(rows("a", "senders_lifetime"), std::log(100) / 2);
  EXPECT_FLOAT_EQ(rows("a", "recipients_senders"), std::log(4));
  EXPECT_FLOAT_EQ(rows("a", "in_relative_least"), 0.01);
  EXPECT_FLOAT_EQ(rows("a", "in_relative"), 0.1);
  EXPECT_EQ(rows("z", "recipients_parties"), -1);
}

TEST(SiftFamilies, IgnoreNamesAndHaveWordsForEveryValue) {
  Random random(9);
  const std::vector<Payment> payments = random_payments(120, 400, random);
  std::vector<Payment> renamed = payments;
  for (Payment& p : renamed) std::tie(p.from, p.to) = std::pair(p.from + "x", p.to + "x");
  for (const char* family : {"behaviour", "neighbourhood", "motifs"}) {
    const FeatureRows before(family, payments);
    const FeatureRows after(family, renamed);
    for (const std::string& address : before.addresses()) {
      ASSERT_EQ(before.row(address), after.row(address + "x")) << family << " " << address;
      for (size_t f = 0; f < before.features().size(); ++f) {
        const std::string words = tell(before.features(), f, before.row(address));
        ASSERT_EQ(words.find_first_of("{}[]|"), std::string::npos) << words;
        ASSERT_EQ(words.find(" -"), std::string::npos) << words;
      }
    }
  }
}

}  // namespace
}  // namespace chainsift
