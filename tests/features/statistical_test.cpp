#include "features/statistical.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "features/workspace.h"
#include "support/ledgers.h"

namespace chainsift {
namespace {

// The features' definitions, straight from the list of payments.
struct PlainTwin {
  const std::vector<Payment>& payments;

  static void aggregate(const std::vector<double>& values, std::vector<double>& row) {
    if (values.empty()) return row.resize(row.size() + 6);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const auto count = static_cast<double>(values.size());
    double variance = 0;
    double entropy = 0;
    for (const double value : values) {
      variance += std::pow(value - sum / count, 2) / count;
      if (value > 0) entropy -= value / sum * std::log(value / sum);
    }
    row.insert(row.end(), {sum, std::ranges::max(values), std::ranges::min(values), sum / count,
                           std::sqrt(variance), entropy});
  }

  std::vector<double> amounts(const std::string& name, std::string Payment::* end) const {
    std::vector<double> found;
    for (const Payment& p : payments) {
      if (p.*end == name && p.asset == "native") found.push_back(p.amount);
    }
    return found;
  }

  double degree(const std::string& name, std::string Payment::* end) const {
    return static_cast<double>(std::ranges::count(payments, name, end));
  }

  std::set<std::string> neighbours(const std::string& name) const {
    std::set<std::string> found;
    for (const Payment& p : payments) {
      if (p.from == name || p.to == name) found.insert({p.from, p.to});
    }
    found.erase(name);
    return found;
  }

  std::vector<double> gaps(const std::string& name) const {
    std::vector<double> times;
    for (const Payment& p : payments)
      times.insert(times.end(), (p.from == name) + (p.to == name), p.time);
    std::ranges::sort(times);
    std::adjacent_difference(times.begin(), times.end(), times.begin());
    return {times.begin() + 1, times.end()};
  }

  std::vector<double> statistical(const std::string& name, bool split) const {
    std::vector<double> row;
    std::vector<double> received = amounts(name, &Payment::to);
    const std::vector<double> sent = amounts(name, &Payment::from);
    if (!split) received.insert(received.end(), sent.begin(), sent.end());
    aggregate(received, row);
    if (split) aggregate(sent, row);
    aggregate(gaps(name), row);
    const double in = degree(name, &Payment::to);
    const double out = degree(name, &Payment::from);
    std::set<std::string> ego = neighbours(name);
    ego.insert(name);
    double by_ends_inside[3] = {};
    for (const Payment& p : payments) ++by_ends_inside[ego.count(p.from) + ego.count(p.to)];
    row.insert(row.end(), {in, out, in + out, by_ends_inside[2], by_ends_inside[1],
                           by_ends_inside[1] + by_ends_inside[2]});
    std::vector<double> degrees[3];
    for (const std::string& other : neighbours(name)) {
      degrees[0].push_back(degree(other, &Payment::to));
      degrees[1].push_back(degree(other, &Payment::from));
      degrees[2].push_back(degrees[0].back() + degrees[1].back());
    }
    for (const std::vector<double>& values : degrees) aggregate(values, row);
    return row;
  }

  std::vector<double> original(const std::string& name) const {
    const std::vector<double> split = statistical(name, true);
    return {split[18],
            split[19],
            split[20],
            split[0],
            split[6],
            split[0] + split[6],
            static_cast<double>(neighbours(name).size()),
            split[12] / split[20]};
  }
};

TEST(Statistical, MatchesItsPlainTwinOnRandomGraphs) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const std::vector<Payment> payments = random_payments(4 + 30 * seed, 20 + 90 * seed, random);
    const Ledger ledger = ledger_of(payments);
    Workspace workspace(ledger, {kNativeAsset});
    const PlainTwin twin{payments};
    for (AccountId account = 0; account < ledger.account_count(); ++account) {
      const std::string name(ledger.address(account));
      for (const auto& [family, expected] :
           {std::pair{statistical_family(), twin.statistical(name, false)},
            {split_statistical_family(), twin.statistical(name, true)},
            {original_family(), twin.original(name)}}) {
        const Matrix row = family->compute(workspace, {&account, 1});
        ASSERT_EQ(row.cols(), expected.size());
        for (size_t c = 0; c < row.cols(); ++c) {
          ASSERT_NEAR(row(0, c), expected[c], 1e-5 * (1 + expected[c]))
              << family->features().at(c).name << " of " << name << ", seed " << seed;
        }
      }
    }
  }
}

TEST(Statistical, HasThePapersCount) { EXPECT_EQ(statistical_family()->features().size(), 36); }

}  // namespace
}  // namespace chainsift
