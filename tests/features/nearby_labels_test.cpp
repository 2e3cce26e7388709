#include <gtest/gtest.h>

#include <set>

#include "support/feature_rows.h"

namespace chainsift {
namespace {

using Classes = std::map<std::string, bool>;

// The damped count of one class, by walking every path.
struct PlainTwin {
  const std::vector<Payment>& payments;
  const Classes& labels;
  bool abnormal;

  // 'i' for its senders, 'o' for its recipients, 'u' for both.
  std::set<std::string> step(const std::string& name, char way) const {
    std::set<std::string> found;
    for (const Payment& p : payments) {
      if (p.to == name && way != 'o') found.insert(p.from);
      if (p.from == name && way != 'i') found.insert(p.to);
    }
    found.erase(name);
    return found;
  }

  double count(const std::string& name, const std::string& ways) const {
    // At the label's own end, a link that goes both ways counts twice.
    if (ways == "u") return count(name, "i") + count(name, "o");
    double sum = 0;
    for (const std::string& next : step(name, ways.front())) {
      if (ways.size() == 1) {
        sum += labels.contains(next) && labels.at(next) == abnormal;
        continue;
      }
      const size_t parties = step(next, 'u').size();
      const size_t most = ways.size() == 2 ? 1000 : ways.size() == 3 ? 100 : 30;
      const bool blocks = abnormal && labels.contains(next) && !labels.at(next);
      if (parties > 1 && parties <= most && !blocks) sum += count(next, ways.substr(1)) / parties;
    }
    return sum;
  }
};

class NearbyLabelsTest : public testing::Test {
 protected:
  NearbyLabelsTest() {
    for (int i = 0; i < 40; ++i) payments.push_back({"a1", fmt::format("leaf{}", i)});
    for (size_t i = 0; i < 40; ++i) labels[payments[i].to] = random.chance(0.5);
  }

  Random random{12};
  std::vector<Payment> payments = random_payments(60, 90, random);
  Classes labels;
};

TEST_F(NearbyLabelsTest, MatchTheirPlainTwin) {
  const FeatureRows rows("nearby-labels", payments, labels);
  const std::map<std::string, std::string> ways = {
      {"senders", "i"}, {"recipients", "o"}, {"senders_recipients", "io"}, {"2_hops", "uu"},
      {"3_up", "iii"},  {"3_down", "ooo"},   {"recipients_senders", "oi"}, {"4_hops", "uuuu"}};
  std::map<std::string, double> totals;
  for (const std::string& address : rows.addresses()) {
    if (labels.contains(address) || (address.starts_with("leaf") && address != "leaf0")) continue;
    for (const auto& [name, way] : ways) {
      for (const bool abnormal : {false, true}) {
        const std::string feature = (abnormal ? "abnormal_" : "normal_") + name;
        const double expected = PlainTwin{payments, labels, abnormal}.count(address, way);
        EXPECT_NEAR(rows(address, feature), expected, 1e-5 * expected) << address << " " << feature;
        totals[feature] += expected;
      }
    }
  }
  for (const auto& [name, total] : totals) EXPECT_GT(total, 0) << name << " never occurs";
}

TEST_F(NearbyLabelsTest, NeverGiveAnAccountItsOwnLabelBack) {
  const FeatureRows before("nearby-labels", payments, labels);
  for (const auto& [address, abnormal] : labels) {
    Classes flipped = labels;
    flipped[address] = !abnormal;
    const FeatureRows after("nearby-labels", payments, flipped);
    EXPECT_EQ(after.row(address), before.row(address)) << address;
    if (address == "a1") {
      EXPECT_NE(after.row("leaf0"), before.row("leaf0"));
    }
  }
}

// Many accounts are met halfway from the labels, and a few are not.
TEST(NearbyLabels, GiveManyAccountsTheRowsThatEachGetsAlone) {
  Random random(4);
  const std::vector<Payment> payments = random_payments(9000, 14000, random);
  const Ledger ledger = ledger_of(payments);
  TrainingAccounts training;
  std::vector<AccountId> accounts;
  for (AccountId account = 0; account < ledger.account_count(); ++account) {
    if (account < 2100) training.add(account, random.chance(0.3), 1);
    if (account < 4200) accounts.push_back(account);
  }
  Workspace workspace(ledger, {kNativeAsset});
  const FamilyPtr family = FamilyFitter(workspace, {}, 1).fit("nearby-labels", training).family;
  const Matrix rows = workspace.rows(family, accounts);
  Workspace one_by_one(ledger, {kNativeAsset});
  for (const AccountId account : accounts) {
    ASSERT_EQ(one_by_one.rows(family, {&account, 1}), take_rows(rows, {&account, 1}));
  }
}

TEST(NearbyLabels, PassNoRiskThroughAnAccountKnownNormal) {
  const std::vector<Payment> chain = {{"scam", "middle"}, {"middle", "next"}, {"next", "last"}};
  const FeatureRows open("nearby-labels", chain, {{"scam", true}});
  EXPECT_GT(open("next", "abnormal_2_hops"), 0);
  EXPECT_GT(open("last", "abnormal_3_up"), 0);
  const FeatureRows cleared("nearby-labels", chain, {{"scam", true}, {"middle", false}});
  const FeatureRows no_scam("nearby-labels", chain, {{"middle", false}});
  EXPECT_EQ(cleared.row("next"), no_scam.row("next"));
  EXPECT_EQ(cleared.row("last"), no_scam.row("last"));
}

}  // namespace
}  // namespace chainsift
