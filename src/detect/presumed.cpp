#include "detect/presumed.h"

#include <algorithm>
#include <array>
#include <bit>

#include "learn/classifier.h"

namespace chainsift {
namespace {

Time first_seen(const Graph& graph, AccountId account) {
  const std::span<const Event> history = graph.history(account);
  return history.empty() ? kNoTime : history.front().time;
}

// Accounts of about the same activity that began in about the same period.
class Strata {
 public:
  static constexpr size_t kPeriods = 10;  // The list's eighths, and the times before and after.
  static constexpr size_t kActivities = 4 * 65;

  Strata(const Graph& graph, std::span<const AccountId> abnormal) : graph_(graph) {
    std::vector<Time> starts;
    for (const AccountId account : abnormal) starts.push_back(first_seen(graph, account));
    std::ranges::sort(starts);
    for (size_t i = 0; i < kPeriods - 2; ++i) {
      bounds_.push_back(starts[i * starts.size() / (kPeriods - 2)]);
    }
    bounds_.push_back(uint64_t{starts.back()} + 1);
  }

  size_t period(AccountId account) const {
    return std::ranges::upper_bound(bounds_, uint64_t{first_seen(graph_, account)}) -
           bounds_.begin();
  }

  // Its number of transfers, and two signs of a history that was crawled whole: money goes both
  // ways, and some counterparty is seen nowhere else.
  size_t activity(AccountId account) const {
    const Degree& degree = graph_.degree(account);
    const bool both_ways = degree.received > 0 && degree.sent > 0;
    const bool has_leaf = std::ranges::any_of(graph_.neighbours(account), [&](const Neighbour& n) {
      return graph_.neighbours(n.account).size() == 1;
    });
    return 4 * std::bit_width(degree.total()) + 2 * size_t{both_ways} + size_t{has_leaf};
  }

 private:
  const Graph& graph_;
  std::vector<uint64_t> bounds_;
};

// Asks small trees to tell labelled accounts from the others, whatever their class.
std::vector<bool> like_the_labelled(FamilyFitter& fitter, std::span<const AccountId> labelled,
                                    std::span<const AccountId> others, Random& random) {
  std::vector<AccountId> both(labelled.begin(), labelled.end());
  both.insert(both.end(), others.begin(), others.end());
  Examples examples{fitter.workspace().rows(fitter.fit("statistical").family, both),
                    std::vector<uint8_t>(labelled.size(), 1), std::vector<float>(both.size(), 1)};
  examples.abnormal.resize(both.size());
  std::vector<float> likeness =
      fit_classifier({.trees = 30, .tree_rate = 0.25, .tree_leaves = 8, .tree_l2 = 1}, examples,
                     random.bits())
          ->log_odds(examples.rows);
  const auto middle = likeness.begin() + labelled.size() / 2;
  std::nth_element(likeness.begin(), middle, likeness.begin() + labelled.size());
  std::vector<bool> alike;
  for (size_t i = labelled.size(); i < both.size(); ++i)
    alike.push_back(likeness[i] >= *middle - 1);
  return alike;
}

}  // namespace

std::vector<AccountId> free_accounts(const Graph& graph, const std::vector<bool>& taken) {
  std::vector<AccountId> accounts;
  for (AccountId account = 0; account < taken.size(); ++account) {
    if (!taken[account] && graph.degree(account).total() > 0) accounts.push_back(account);
  }
  return accounts;
}

std::vector<AccountId> comparison_group(const Graph& graph, std::span<const AccountId> abnormal,
                                        const std::vector<bool>& taken, Random& random) {
  if (abnormal.empty()) return {};
  const size_t size = std::max<size_t>(5 * abnormal.size(), 5000);
  const Strata strata(graph, abnormal);
  std::vector<std::array<size_t, Strata::kPeriods>> listed(Strata::kActivities);
  for (const AccountId account : abnormal)
    ++listed[strata.activity(account)][strata.period(account)];
  std::vector<std::vector<AccountId>> members(Strata::kActivities);
  for (const AccountId account : free_accounts(graph, taken)) {
    members[strata.activity(account)].push_back(account);
  }

  std::vector<AccountId> group;
  std::vector<bool> drawn = taken;
  for (size_t activity = 0; activity < Strata::kActivities; ++activity) {
    std::array<size_t, Strata::kPeriods> wanted = listed[activity];
    size_t left = 0;
    for (size_t& count : wanted) left += count = count * size / (2 * abnormal.size());
    if (left == 0) continue;
    random.shuffle(members[activity]);
    // What a period cannot supply comes from the others.
    for (const bool any_period : {false, true}) {
      for (const AccountId account : members[activity]) {
        if (left == 0) break;
        size_t& in_period = wanted[strata.period(account)];
        if (drawn[account] || (!any_period && in_period == 0)) continue;
        in_period -= in_period > 0;
        --left;
        group.push_back(account);
        drawn[account] = true;
      }
    }
  }
  std::ranges::copy(random.sample(free_accounts(graph, drawn), size / 2),
                    std::back_inserter(group));
  std::ranges::sort(group);
  return group;
}

std::vector<AccountId> background_accounts(FamilyFitter& fitter,
                                           std::span<const AccountId> labelled,
                                           const std::vector<bool>& taken, size_t count,
                                           Random& random) {
  const Graph& graph = fitter.workspace().graph();
  std::vector<AccountId> others = free_accounts(graph, taken);
  const size_t available = others.size();
  // Hubs are too few for an even draw to find.
  constexpr size_t kHubParties = 1000;
  std::vector<AccountId> hubs;
  std::ranges::copy_if(others, std::back_inserter(hubs), [&](AccountId account) {
    return graph.neighbours(account).size() >= kHubParties;
  });
  std::vector<AccountId> drawn = random.sample(std::move(others), count);
  if (drawn.empty()) return drawn;

  constexpr double kMostOfTheAlike = 0.05;
  const double share = static_cast<double>(drawn.size()) / static_cast<double>(available);
  if (share > kMostOfTheAlike) {
    const std::vector<bool> alike = like_the_labelled(fitter, labelled, drawn, random);
    std::vector<AccountId> kept;
    for (size_t i = 0; i < drawn.size(); ++i) {
      if (!alike[i] || random.chance(kMostOfTheAlike / share)) kept.push_back(drawn[i]);
    }
    drawn = std::move(kept);
  }
  std::ranges::copy(random.sample(std::move(hubs), 1 + count / 200), std::back_inserter(drawn));
  std::ranges::sort(drawn);
  drawn.erase(std::ranges::unique(drawn).begin(), drawn.end());
  return drawn;
}

}  // namespace chainsift
