#include "investigate/explanation.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/text.h"
#include "investigate/largest.h"

namespace chainsift {
namespace {

constexpr size_t kMostReasons = 5;
constexpr size_t kMostCounterparties = 15;
constexpr size_t kMostListed = 50;  // Of assets, dealings and look-alikes.
// The haircut rule spreads a little of every theft over a great many honest accounts.
constexpr double kSlightShare = 0.01;

std::vector<LookAlike> look_alikes_of(const Graph& graph, AccountId account) {
  std::map<AccountId, LookAlike> by_other;
  for (const Poisoning& poisoning : graph.poisonings(account)) {
    const AccountId other = poisoning.target == account ? poisoning.poisoner : poisoning.target;
    ++by_other.try_emplace(other, poisoning).first->second.baits;
  }
  if (by_other.empty()) return {};
  for (const Event& event : graph.history(account)) {
    const auto found = event.amount > 0 ? by_other.find(event.other) : by_other.end();
    if (found != by_other.end() && event.sent == (found->second.first.target == account)) {
      found->second.paid += event.amount;
    }
  }
  std::vector<LookAlike> all;
  all.reserve(by_other.size());
  for (const auto& [other, look_alike] : by_other) all.push_back(look_alike);
  return all;
}

// Together they get as much work as the main asset, and each must read the account's history again.
void follow_other_assets(const Scene& scene, const KnownAccounts& known, FollowSettings settings,
                         Explanation& all) {
  constexpr uint64_t kMostFollowed = 8;
  std::vector<AssetId> assets;
  for (const auto& [asset, turnover] : all.assets) {
    if (asset != all.asset && turnover.received + turnover.sent > 0) assets.push_back(asset);
  }
  // Tokens of unknown decimals are mostly spam.
  std::ranges::stable_partition(
      assets, [&](AssetId asset) { return !scene.ledger().assets()[asset].base_units; });
  const uint64_t history = scene.usual_graph().degree(all.account).total();
  const size_t followed =
      std::min<uint64_t>({assets.size(), kMostFollowed, settings.work / (history + 1)});
  settings.work /= std::max<size_t>(followed, 1);
  for (size_t i = 0; i < assets.size(); ++i) {
    bool whole = i < followed;
    for (const Direction direction : {Direction::kBackward, Direction::kForward}) {
      if (i >= followed) break;
      const Exposure& exposure = all.other_exposure.emplace_back(
          exposure_of(scene, known, all.account, all.dealings, assets[i], direction, settings));
      whole &= exposure.by_ending[static_cast<size_t>(Ending::kWorkLimit)] == 0;
    }
    if (!whole) all.unchecked_assets.push_back(assets[i]);
  }
}

// Puts what matters most into sentences, while the lists are still whole.
class FindingsWriter {
 public:
  FindingsWriter(const Scene& scene, const KnownAccounts& known, Explanation& explanation)
      : scene_(scene), known_(known), all_(explanation) {}

  void write(int hops) {
    add_sanctions();
    add_exposure(hops);
    add_losses();
    add_unspecified();
    add_poisoning();
    add_shield();
    add_caveats();
  }

 private:
  template <class... Args>
  void add(Bearing bearing, fmt::format_string<Args...> words, Args&&... args) {
    all_.findings.push_back({bearing, fmt::format(words, std::forward<Args>(args)...)});
  }

  std::string money(double amount, std::optional<AssetId> asset) const {
    return format_amount(amount) + " " + scene_.unit(asset);
  }

  void add_sanctions() {
    std::set<AccountId> accounts;
    Turnover sum;
    uint64_t empty_receipts = 0;
    for (const Dealing& dealing : all_.dealings) {
      if (known_.find(dealing.account)->nature != Nature::kSanctioned) continue;
      if (dealing.empty_receipts) {
        empty_receipts += dealing.turnover.receipts;
        continue;
      }
      accounts.insert(dealing.account);
      sum.receipts += dealing.turnover.receipts;
      sum.spends += dealing.turnover.spends;
    }
    if (empty_receipts > 0) {
      add(Bearing::kNeutral,
          "Sanctioned accounts sent it {} of zero value. Nobody can refuse those, so they add no "
          "risk.",
          counted(empty_receipts, "transfer"));
    }
    if (accounts.empty()) return;
    add(Bearing::kRisk, "It dealt directly with {}: {} sent, {} received.",
        counted(accounts.size(), "sanctioned account"), counted(sum.spends, "transfer"),
        with_commas(sum.receipts));
  }

  void add_risk(const Exposure& exposure, int hops) {
    const double risky = exposure.amount(Bearing::kRisk);
    if (risky == 0) return;
    bool direct = false;
    std::set<std::string_view> kinds;
    for (const CategoryExposure& one : exposure.categories) {
      if (one.bearing != Bearing::kRisk) continue;
      direct |= one.direct > 0;
      kinds.insert(known_.listed(one.routes.front().account) ? "listed accounts" : "mixers");
    }
    const bool slight = !direct && risky < kSlightShare * exposure.total;
    // No table shows the other assets, so the sentence names the largest source.
    const bool main = exposure.asset == all_.asset;
    const CategoryExposure& largest = exposure.categories.front();
    add(slight ? Bearing::kNeutral : Bearing::kRisk, "{} of {} it {} {} within {}{}: {}.{}",
        format_share(risky, exposure.total),
        main ? "what" : fmt::format("the {} that", scene_.unit(exposure.asset)),
        exposure.direction == Direction::kForward ? "sent went to" : "received came from",
        fmt::join(kinds, " or "), counted(hops, "hop"), direct ? "" : ", none of it directly",
        money(risky, exposure.asset),
        main ? ""
             : fmt::format(" The largest is {} ({}).",
                           scene_.ledger().address(largest.routes.front().account),
                           largest.category));
  }

  void add_exposure(int hops) {
    for (const Exposure& exposure : all_.exposure) add_risk(exposure, hops);
    for (const Exposure& exposure : all_.other_exposure) add_risk(exposure, hops);
    const auto elsewhere = std::ranges::count_if(all_.dealings, [&](const Dealing& dealing) {
      return dealing.asset != all_.asset && dealing.bearing == Bearing::kRisk;
    });
    if (elsewhere > 0 && all_.asset) {
      add(Bearing::kRisk, "It has {} with listed accounts in other assets than {}.",
          counted(elsewhere, "dealing"), scene_.unit(all_.asset));
    }
  }

  void add_losses() {
    constexpr size_t kMostAssets = 3;
    std::map<AssetId, std::pair<double, size_t>> losses;
    for (const Dealing& dealing : all_.dealings) {
      if (dealing.bearing != Bearing::kLoss) continue;
      auto& [amount, scams] = losses[dealing.asset];
      const bool pays_back = known_.find(dealing.account)->scheme == Scheme::kPonzi;
      amount += dealing.turnover.sent - (pays_back ? dealing.turnover.received : 0);
      ++scams;
    }
    const bool at_risk = std::ranges::count(all_.findings, Bearing::kRisk, &Finding::bearing) > 0;
    size_t told = 0;
    for (const auto& [asset, loss] : losses) {
      if (asset == all_.asset) all_.lost = loss.first;
      if (asset != all_.asset && ++told > kMostAssets) continue;
      add(Bearing::kLoss, "It lost {} to {}{}.", money(loss.first, asset),
          counted(loss.second, "listed scam"), at_risk ? "" : ", and is probably a victim");
    }
  }

  void add_unspecified() {
    std::set<AccountId> paid;
    for (const Dealing& dealing : all_.dealings) {
      if (dealing.bearing == Bearing::kNeutral && dealing.turnover.spends > 0 &&
          known_.find(dealing.account)->nature == Nature::kUnspecified) {
        paid.insert(dealing.account);
      }
    }
    if (paid.empty()) return;
    add(Bearing::kNeutral, "It paid {} of no stated category, and may be a victim.",
        counted(paid.size(), "listed account"));
  }

  void add_shield() {
    std::string words(shield_words(all_.assessment.verdict.shield));
    if (words.empty()) return;
    words[0] = absl::ascii_toupper(words[0]);
    add(Bearing::kNeutral, "{}.", words);
  }

  void add_unchecked() {
    constexpr size_t kMostNamed = 5;
    const std::vector<AssetId>& assets = all_.unchecked_assets;
    if (assets.empty()) return;
    std::vector<std::string> names;
    for (const AssetId asset : std::span(assets).first(std::min(assets.size(), kMostNamed))) {
      names.push_back(scene_.unit(asset));
    }
    add(Bearing::kNeutral, "Beyond direct dealings, exposure is not fully checked in {}{}.",
        fmt::join(names, ", "),
        assets.size() > kMostNamed ? " and " + counted(assets.size() - kMostNamed, "more asset")
                                   : "");
  }

  void add_poisoning() {
    double paid = 0;
    for (const LookAlike& one : all_.look_alikes) {
      if (one.first.target == all_.account) paid += one.paid;
    }
    if (paid > 0) {
      add(Bearing::kLoss, "It paid {} to addresses that imitate its counterparties.",
          money(paid, all_.asset));
    }
    if (all_.poisonings.as_target > 0) {
      add(Bearing::kNeutral, "It was the target of {}. Poisoning adds no exposure.",
          counted(all_.poisonings.as_target, "address-poisoning transfer"));
    }
    if (all_.poisonings.as_poisoner > 0) {
      add(Bearing::kRisk, "It imitates another address in {}.",
          counted(all_.poisonings.as_poisoner, "address-poisoning transfer"));
    }
  }

  void add_caveats() {
    add_unchecked();
    const History history = scene_.ledger().history(all_.account);
    if (history == History::kPartial || history == History::kFragment) {
      add(Bearing::kNeutral, "The input holds only part of its history.");
    }
    if (std::ranges::any_of(all_.exposure, &Exposure::untimed)) {
      add(Bearing::kNeutral, "{}", kUntimedWords);
    }
    if (known_.empty()) {
      add(Bearing::kNeutral, "No labels were given, so its exposure is not known.");
    }
  }

  const Scene& scene_;
  const KnownAccounts& known_;
  Explanation& all_;
};

}  // namespace

Assessment assess(const Model* model, Workspace& workspace, const KnownAccounts& known,
                  AccountId account) {
  Assessment assessment{score_accounts(model, workspace, {&account, 1}, known.labelled()).front()};
  assessment.has_model = model != nullptr;
  if (assessment.verdict.status == Status::kScored) {
    assessment.reasons =
        find_reasons(model->pipeline, workspace, {&account, 1}, kMostReasons).front();
  }
  return assessment;
}

Explanation explain_account(const Scene& scene, const KnownAccounts& known, Assessment assessment,
                            const FollowSettings& settings) {
  const AccountId account = assessment.verdict.account;
  Explanation all{account, std::move(assessment), scene.asset_for(account, settings.asset)};
  const Graph graph = scene.graph(all.asset);
  Activity activity = activity_of(scene, known, account);
  for (const Event& event : graph.history(account)) {
    if (event.other != account) all.turnover.add(event.sent, event.amount);
  }
  all.first = activity.first;
  all.last = activity.last;
  all.counterparty_count = graph.neighbours(account).size();
  all.assets = std::move(activity.assets);
  all.asset_count = all.assets.size();
  all.timeline = timeline_of(graph, account);
  all.counterparties = main_counterparties(graph, known, account, kMostCounterparties);
  all.dealings = std::move(activity.dealings);
  all.dealing_count = all.dealings.size();
  for (const Direction direction : {Direction::kBackward, Direction::kForward}) {
    if (!all.asset) break;
    all.exposure.push_back(
        exposure_of(scene, known, account, all.dealings, *all.asset, direction, settings));
  }
  if (settings.asset.empty() && !known.empty()) follow_other_assets(scene, known, settings, all);
  all.poisonings = graph.poisoning_counts(account);
  all.look_alikes = look_alikes_of(graph, account);
  FindingsWriter(scene, known, all).write(settings.hops);

  all.assets.resize(std::min(all.assets.size(), kMostListed));
  keep_largest(all.dealings, kMostListed, [&](const Dealing& one) {
    return std::tuple(known.find(one.account)->nature, one.asset == all.asset,
                      one.turnover.received + one.turnover.sent, one.turnover.transfers());
  });
  keep_largest(all.look_alikes, kMostListed,
               [](const LookAlike& one) { return std::pair(one.paid, one.baits); });
  return all;
}

}  // namespace chainsift
