#include "features/topology.h"

#include <gmock/gmock.h>

#include <numeric>

#include "support/ledgers.h"

namespace chainsift {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

class Topology : public testing::Test {
 protected:
  void fit(const std::string& name) {
    const Ledger ledger = ledger_of(payments);
    Workspace workspace(ledger, {});
    family = FamilyFitter(workspace, settings, 1).fit(name).family;
  }

  // In the ledger as `payments` now has it.
  std::vector<float> row(const std::string& address) const {
    const Ledger ledger = ledger_of(payments);
    const AccountId account = *ledger.find(address);
    const Matrix rows = Workspace(ledger, {}).rows(family, {&account, 1});
    return {rows.values().begin(), rows.values().end()};
  }

  bool knows(const std::string& address) const {
    const Ledger ledger = ledger_of(payments);
    Workspace workspace(ledger, {});
    return family->knows(workspace, *ledger.find(address));
  }

  double product(const std::string& first, const std::string& second) const {
    const std::vector<float> left = row(first);
    return std::inner_product(left.begin(), left.end(), row(second).begin(), 0.0);
  }

  // Enough newcomers to give every known account another number.
  void move_on(std::vector<Payment> later) {
    payments = std::move(later);
    for (int i = 0; i < 30; ++i) payments.push_back({"stranger", fmt::format("stranger{}", i)});
  }

  // "hub" has four neighbours, "a" three, "b" and "c" two, and "d" one.
  std::vector<Payment> payments = {{"a", "hub"}, {"hub", "a"}, {"a", "hub"},
                                   {"b", "hub"}, {"c", "hub"}, {"hub", "d"},
                                   {"a", "b"},   {"c", "a"},   {"c", "a"}};
  FeatureSettings settings;
  FamilyPtr family;
};

TEST_F(Topology, AdjacencyRowsCountBothWaysInTheColumnsOfHighestDegree) {
  settings.adjacency_columns = 2;
  fit("adjacency");
  EXPECT_THAT(row("a"), ElementsAre(3, 0));
  EXPECT_THAT(row("c"), ElementsAre(1, 2));
  EXPECT_THAT(row("hub"), ElementsAre(0, 3));
  settings.repeats = "once";
  fit("adjacency");
  EXPECT_THAT(row("c"), ElementsAre(1, 1));
  move_on({{"new", "a"}, {"new", "d"}});
  EXPECT_THAT(row("new"), ElementsAre(0, 1));
}

TEST_F(Topology, SvdRowsOfFullRankKeepTheProductsOfAdjacencyRows) {
  fit("svd");
  EXPECT_EQ(row("a").size(), 64);
  EXPECT_NEAR(product("a", "a"), 9 + 1 + 4, 1e-3);
  EXPECT_NEAR(product("b", "c"), 1 + 2, 1e-3);
  EXPECT_NEAR(product("d", "hub"), 0, 1e-3);
  settings.repeats = "once";
  fit("svd");
  EXPECT_NEAR(product("a", "a"), 3, 1e-3);
}

TEST_F(Topology, SvdProjectsALaterLedgerByAddress) {
  settings.svd_rank = 3;
  fit("svd");
  const std::vector<float> known = row("c");
  move_on({{"twin", "hub"}, {"a", "twin"}, {"twin", "a"}, {"twin", "stranger"}, {"c", "stranger"}});
  EXPECT_THAT(row("twin"), Pointwise(FloatNear(1e-6), known));
  EXPECT_TRUE(knows("twin"));
  EXPECT_FALSE(knows("c")) << "none of its counterparties is known";
  EXPECT_FALSE(knows("stranger1"));
}

TEST_F(Topology, Node2VecKeepsKnownAccountsAndGivesNewOnesTheirNeighboursMean) {
  fit("node2vec");
  const std::vector<float> a = row("a");
  std::vector<float> mean = row("d");
  for (size_t c = 0; c < mean.size(); ++c) mean[c] = (mean[c] + 2 * a[c]) / 3;
  move_on({{"new", "a"}, {"a", "new"}, {"new", "d"}, {"new", "stranger"}});
  EXPECT_EQ(row("a"), a);
  EXPECT_THAT(row("new"), Pointwise(FloatNear(1e-6), mean));
  EXPECT_TRUE(knows("a"));
  EXPECT_FALSE(knows("stranger1"));
}

}  // namespace
}  // namespace chainsift
