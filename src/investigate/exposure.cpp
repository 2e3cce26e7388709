#include "investigate/exposure.h"

#include <map>

#include "investigate/largest.h"

namespace chainsift {
namespace {

constexpr size_t kMostRoutes = 3;

Bearing bearing_of(const Trace& trace, const End& end, const KnownAccounts& known,
                   std::span<const Dealing> dealings) {
  const Nature nature = known.find(end.account)->nature;
  if (nature == Nature::kOrdinary) return Bearing::kNeutral;
  if (nature >= Nature::kIllicit || known.listed(trace.origin)) return Bearing::kRisk;
  const bool sent = trace.direction == Direction::kForward;
  // What somebody else then paid to a scam was their loss.
  if (trace.steps[end.step].hop > 1) return sent ? Bearing::kNeutral : Bearing::kRisk;
  const Bearing overall =
      std::ranges::lower_bound(dealings, std::pair(end.account, trace.asset), {},
                               [](const Dealing& one) { return std::pair(one.account, one.asset); })
          ->bearing;
  // A scam's payouts to someone who is still out of pocket are no gain.
  return overall == Bearing::kLoss && !sent ? Bearing::kNeutral : overall;
}

CategoryExposure sum_up(const Trace& trace, std::vector<End> ends) {
  CategoryExposure sum;
  std::ranges::stable_sort(ends, {}, &End::account);
  for (size_t i = 0; i < ends.size(); ++i) {
    (trace.steps[ends[i].step].hop == 1 ? sum.direct : sum.indirect) += ends[i].amount;
    sum.accounts += i == 0 || ends[i].account != ends[i - 1].account;
  }
  keep_largest(ends, kMostRoutes, &End::amount);
  for (const End& end : ends) {
    sum.routes.push_back({end.account, end.amount, trace.path_to(end.step)});
  }
  return sum;
}

}  // namespace

double Exposure::amount(Bearing bearing) const {
  double sum = 0;
  for (const CategoryExposure& one : categories) sum += one.bearing == bearing ? one.amount() : 0;
  return sum;
}

Exposure exposure_of(const Scene& scene, const KnownAccounts& known, AccountId account,
                     std::span<const Dealing> dealings, AssetId asset, Direction direction,
                     const FollowSettings& settings) {
  const Trace trace =
      trace_funds(scene, known, account, asset, {settings, std::string(direction_name(direction))},
                  StopAt::kAnyLabel);
  std::map<std::pair<Bearing, std::string_view>, std::vector<End>> groups;
  for (const End& end : trace.ends) {
    if (end.ending != Ending::kLabelled) continue;
    groups[{bearing_of(trace, end, known, dealings), known.find(end.account)->category()}]
        .push_back(end);
  }
  Exposure exposure{asset, direction, trace.total, trace.untimed, {}, trace.by_ending()};
  for (auto& [key, ends] : groups) {
    CategoryExposure& one = exposure.categories.emplace_back(sum_up(trace, std::move(ends)));
    std::tie(one.bearing, one.category) = key;
  }
  std::ranges::stable_sort(exposure.categories, {}, [](const CategoryExposure& one) {
    return std::pair(one.bearing, -one.amount());
  });
  return exposure;
}

}  // namespace chainsift
