#include "detect/presumed.h"

#include <algorithm>
#include <bit>

#include "learn/classifier.h"

namespace chainsift {
namespace {

std::vector<AccountId> free_accounts(const Graph& graph, const std::vector<bool>& taken) {
  std::vector<AccountId> accounts;
  for (AccountId account = 0; account < taken.size(); ++account) {
    if (!taken[account] && graph.degree(account).total() > 0) accounts.push_back(account);
  }
  return accounts;
}

Time first_seen(const Graph& graph, AccountId account) {
  const std::span<const Event> history = graph.history(account);
  return history.empty() ? kNoTime : history.front().time;
}

// Accounts of about the same number of transfers that began in about the same period.
class Strata {
 public:
  static constexpr size_t kPeriods = 8;
  static constexpr size_t kCount = (kPeriods + 2) * 65;

  Strata(const Graph& graph, std::span<const AccountId> abnormal) : graph_(graph) {
    std::vector<Time> starts;
    for (const AccountId account : abnormal) starts.push_back(first_seen(graph, account));
    std::ranges::sort(starts);
    for (size_t i = 0; i < kPeriods; ++i) bounds_.push_back(starts[i * starts.size() / kPeriods]);
    bounds_.push_back(uint64_t{starts.back()} + 1);
  }

  size_t of(AccountId account) const {
    const size_t period =
        std::ranges::upper_bound(bounds_, uint64_t{first_seen(graph_, account)}) - bounds_.begin();
    return period * 65 + std::bit_width(graph_.degree(account).total());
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
  for (size_t i = labelled.size(); i < both.size(); ++i) alike.push_back(likeness[i] >= *middle - 1);
  return alike;
}

}  // namespace

std::vector<AccountId> comparison_group(const Graph& graph, std::span<const AccountId> abnormal,
                                        const std::vector<bool>& taken, Random& random) {
  if (abnormal.empty()) return {};
  const size_t size = std::max<size_t>(5 * abnormal.size(), 5000);
  const Strata strata(graph, abnormal);
  std::vector<size_t> listed(Strata::kCount);
  for (const AccountId account : abnormal) ++listed[strata.of(account)];
  std::vector<std::vector<AccountId>> members(Strata::kCount);
  for (const AccountId account : free_accounts(graph, taken)) {
    if (const size_t stratum = strata.of(account); listed[stratum] > 0) {
      members[stratum].push_back(account);
    }
  }

  std::vector<AccountId> group;
  std::vector<bool> drawn = taken;
  for (size_t stratum = 0; stratum < Strata::kCount; ++stratum) {
    const size_t wanted = listed[stratum] * size / (2 * abnormal.size());
    for (const AccountId account : random.sample(std::move(members[stratum]), wanted)) {
      group.push_back(account);
      drawn[account] = true;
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
