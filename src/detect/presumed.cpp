#include "detect/presumed.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "learn/classifier.h"

namespace chainsift {
namespace {

// Hubs are too few for an even draw to find.
constexpr size_t kHubParties = 1000;

Time first_time(const Graph& graph, AccountId account) {
  const std::span<const Event> history = graph.history(account);
  return history.empty() ? kNoTime : history.front().time;
}

// Its number of transfers, and two signs of a history that was crawled whole: money goes both
// ways, and some counterparty is seen nowhere else.
size_t activity_of(const Workspace& workspace, AccountId account) {
  const Degree& degree = workspace.graph().degree(account);
  const bool both_ways = degree.received > 0 && degree.sent > 0;
  const bool has_leaf =
      std::ranges::any_of(workspace.graph().neighbours(account),
                          [&](const Neighbour& n) { return workspace.parties(n.account) == 1; });
  return 4 * std::bit_width(degree.total()) + 2 * size_t{both_ways} + size_t{has_leaf};
}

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

Stature stature_of(const Workspace& workspace, AccountId account) {
  return {first_time(workspace.graph(), account),
          static_cast<uint16_t>(activity_of(workspace, account)),
          workspace.graph().neighbours(account).size() >= kHubParties};
}

Time Population::first_seen(AccountId account) const {
  return sample_ ? sample_->statures[account].first_seen : first_time(workspace_.graph(), account);
}

size_t Population::activity(AccountId account) const {
  return sample_ ? sample_->statures[account].activity : activity_of(workspace_, account);
}

bool Population::is_hub(AccountId account) const {
  return sample_ ? sample_->statures[account].hub
                 : workspace_.graph().neighbours(account).size() >= kHubParties;
}

std::vector<AccountId> Population::free(const std::vector<bool>& taken) const {
  std::vector<AccountId> accounts;
  for (AccountId account = 0; account < taken.size(); ++account) {
    if (!taken[account] && workspace_.graph().degree(account).total() > 0) {
      accounts.push_back(account);
    }
  }
  return accounts;
}

std::vector<AccountId> Population::draw(std::vector<AccountId> accounts, size_t count,
                                        Random& random) const {
  if (sample_) std::erase_if(accounts, [&](AccountId account) { return !sample_->even[account]; });
  return random.sample(std::move(accounts), count);
}

Strata::Strata(std::span<const Stature> abnormal)
    : size_(std::max<size_t>(5 * abnormal.size(), 5000)), wanted_(kActivities) {
  std::vector<Time> starts;
  for (const Stature& stature : abnormal) starts.push_back(stature.first_seen);
  std::ranges::sort(starts);
  for (size_t i = 0; i < kPeriods - 2; ++i) {
    bounds_.push_back(starts[i * starts.size() / (kPeriods - 2)]);
  }
  bounds_.push_back(uint64_t{starts.back()} + 1);
  for (const Stature& stature : abnormal) ++wanted_[stature.activity][period(stature.first_seen)];
  for (ByPeriod& counts : wanted_) {
    for (size_t& count : counts) count = count * size_ / (2 * abnormal.size());
  }
}

size_t Strata::period(Time first_seen) const {
  return std::ranges::upper_bound(bounds_, uint64_t{first_seen}) - bounds_.begin();
}

std::vector<AccountId> comparison_group(const Population& population,
                                        std::span<const AccountId> abnormal,
                                        const std::vector<bool>& taken, Random& random) {
  if (abnormal.empty()) return {};
  std::vector<Stature> listed;
  for (const AccountId account : abnormal) {
    listed.push_back(
        {population.first_seen(account), static_cast<uint16_t>(population.activity(account))});
  }
  const Strata strata(listed);
  std::vector<std::vector<AccountId>> members(Strata::kActivities);
  for (const AccountId account : population.free(taken)) {
    members[population.activity(account)].push_back(account);
  }

  std::vector<AccountId> group;
  std::vector<bool> drawn = taken;
  for (size_t activity = 0; activity < Strata::kActivities; ++activity) {
    Strata::ByPeriod wanted = strata.wanted(activity);
    size_t left = std::reduce(wanted.begin(), wanted.end());
    if (left == 0) continue;
    random.shuffle(members[activity]);
    // What a period cannot supply comes from the others.
    for (const bool any_period : {false, true}) {
      for (const AccountId account : members[activity]) {
        if (left == 0) break;
        size_t& in_period = wanted[strata.period(population.first_seen(account))];
        if (drawn[account] || (!any_period && in_period == 0)) continue;
        in_period -= in_period > 0;
        --left;
        group.push_back(account);
        drawn[account] = true;
      }
    }
  }
  std::ranges::copy(population.draw(population.free(drawn), strata.size() / 2, random),
                    std::back_inserter(group));
  std::ranges::sort(group);
  return group;
}

std::vector<AccountId> background_accounts(FamilyFitter& fitter, const Population& population,
                                           std::span<const AccountId> labelled,
                                           const std::vector<bool>& taken, size_t count,
                                           Random& random) {
  std::vector<AccountId> others = population.free(taken);
  const size_t available = population.sample() ? population.sample()->unlabelled : others.size();
  std::vector<AccountId> hubs;
  std::ranges::copy_if(others, std::back_inserter(hubs),
                       [&](AccountId account) { return population.is_hub(account); });
  std::vector<AccountId> drawn = population.draw(std::move(others), count, random);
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
  std::ranges::copy(random.sample(std::move(hubs), hubs_among(count)), std::back_inserter(drawn));
  std::ranges::sort(drawn);
  drawn.erase(std::ranges::unique(drawn).begin(), drawn.end());
  return drawn;
}

}  // namespace chainsift
