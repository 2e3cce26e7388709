#include "investigate/profile.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <map>

#include "investigate/largest.h"
#include "investigate/mixing.h"

namespace chainsift {
Bearing bearing_of(const Dealing& dealing, const Known& other, bool itself_listed) {
  // Scams send their victims bait, or the fee with which to be robbed.
  constexpr double kBaitShare = 0.1;
  if (dealing.empty_receipts) return Bearing::kNeutral;
  if (other.nature >= Nature::kIllicit || itself_listed) return Bearing::kRisk;
  const double sent = dealing.turnover.sent;
  const double received = dealing.turnover.received;
  const double excused = other.scheme == Scheme::kPonzi   ? sent
                         : other.scheme == Scheme::kTheft ? 0
                                                          : kBaitShare * sent;
  if (received > excused) return Bearing::kRisk;
  return other.nature == Nature::kScam && sent > received ? Bearing::kLoss : Bearing::kNeutral;
}

void Turnover::add(bool is_spend, double amount) {
  ++(is_spend ? spends : receipts);
  if (amount > 0) (is_spend ? sent : received) += amount;
}

std::vector<Counterparty> main_counterparties(const Graph& graph, const KnownAccounts& known,
                                              AccountId account, size_t most) {
  const size_t count = graph.neighbours(account).size();
  absl::flat_hash_map<AccountId, uint32_t> places;
  places.reserve(count);
  std::vector<Counterparty> all;
  all.reserve(count);
  for (const Event& event : graph.history(account)) {
    const AccountId other = event.other;
    if (other == account) continue;
    const auto [place, added] = places.try_emplace(other, all.size());
    if (added) all.push_back({other});
    all[place->second].turnover.add(event.sent, event.amount);
  }
  keep_largest(all, most, [&](const Counterparty& party) {
    return std::tuple(known.listed(party.account), party.turnover.received + party.turnover.sent,
                      party.turnover.transfers(), party.account);
  });
  return all;
}

std::vector<Period> timeline_of(const Graph& graph, AccountId account) {
  constexpr uint64_t kPeriods = 160;
  std::span<const Event> history = graph.history(account);
  history =
      history.first(std::ranges::lower_bound(history, kNoTime, {}, &Event::time) - history.begin());
  if (history.empty()) return {};
  const bool amounts = std::ranges::any_of(history, &Event::has_amount);
  const Time start = history.front().time;
  // A short history is shown in full, or money that is swept at once would leave no trace.
  const uint64_t length =
      history.size() <= 2 * kPeriods ? 1 : (history.back().time - start) / kPeriods + 1;
  std::vector<Period> periods;
  double balance = 0;
  for (const Event& event : history) {
    if (event.other == account || (amounts && !event.has_amount())) continue;
    if (periods.empty() ||
        (event.time - start) / length != (periods.back().time - start) / length) {
      periods.emplace_back();
    }
    if (moves_money(event, account)) balance += event.sent ? -event.amount : event.amount;
    periods.back().time = event.time;
    periods.back().turnover.add(event.sent, event.amount);
    periods.back().balance = balance;
  }
  return periods;
}

std::string_view bearing_name(Bearing bearing) {
  constexpr std::array kNames = {"risk", "loss", "neutral"};
  return kNames[static_cast<size_t>(bearing)];
}

Activity activity_of(const Scene& scene, const KnownAccounts& known, AccountId account) {
  const Graph& graph = scene.usual_graph();
  const std::vector<Poisoning> poisonings = graph.poisonings(account);
  absl::flat_hash_map<AssetId, Turnover> assets;
  std::map<std::pair<AccountId, AssetId>, Dealing> dealings;
  Activity activity;
  const auto add = [&](AccountId other, bool sent, AssetId asset, double amount, Time time) {
    if (other == account) return;
    assets[asset].add(sent, amount);
    if (known.listed(other)) {
      Dealing& dealing = dealings.try_emplace({other, asset}, Dealing{other, asset}).first->second;
      dealing.turnover.add(sent, amount);
      dealing.empty_receipts &= !sent && amount == 0;
    }
    activity.first = std::min(activity.first, time);
    if (time != kNoTime) activity.last = time;
  };
  // The history lies in one piece, where the rows are scattered, but it names only one asset.
  const std::span<const Event> history = graph.history(account);
  if (std::ranges::all_of(history, &Event::has_amount)) {
    for (const Event& event : history) {
      add(event.other, event.sent, *scene.usual_asset(), event.amount, event.time);
    }
  } else {
    for (const LedgerRow place : graph.rows(account)) {
      if (std::ranges::binary_search(poisonings, place, {}, &Poisoning::row)) continue;
      const Segment& segment = scene.ledger().segments()[place.segment];
      const size_t row = place.row;
      const bool sent = segment.from[row] == account;
      add(sent ? segment.to[row] : segment.from[row], sent, segment.asset[row], segment.amount[row],
          segment.time[row]);
    }
  }

  for (const auto& [asset, turnover] : assets) activity.assets.push_back({asset, turnover});
  keep_largest(activity.assets, assets.size(),
               [](const AssetUse& use) { return std::pair(use.turnover.transfers(), ~use.asset); });
  for (auto& [key, dealing] : dealings) {
    dealing.bearing = bearing_of(dealing, *known.find(dealing.account), known.listed(account));
    activity.dealings.push_back(dealing);
  }
  return activity;
}

}  // namespace chainsift
