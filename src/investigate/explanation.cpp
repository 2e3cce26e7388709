#include "investigate/explanation.h"

#include <fmt/format.h>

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

// Puts what matters most into sentences, while the lists are still whole.
class FindingsWriter {
 public:
  FindingsWriter(const Scene& scene, const KnownAccounts& known, Explanation& explanation)
      : scene_(scene), known_(known), all_(explanation) {}

  void write(int hops) {
    add_sanctions();
    add_exposure(hops);
    add_losses();
    add_poisoning();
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
    for (const Dealing& dealing : all_.dealings) {
      if (known_.find(dealing.account)->nature != Nature::kSanctioned) continue;
      accounts.insert(dealing.account);
      sum.receipts += dealing.turnover.receipts;
      sum.spends += dealing.turnover.spends;
    }
    if (accounts.empty()) return;
    add(Bearing::kRisk, "It dealt directly with {}: {} sent, {} received.",
        counted(accounts.size(), "sanctioned account"), counted(sum.spends, "transfer"),
        with_commas(sum.receipts));
  }

  void add_exposure(int hops) {
    for (const Exposure& exposure : all_.exposure) {
      const double risky = exposure.amount(Bearing::kRisk);
      if (risky == 0) continue;
      const bool direct = std::ranges::any_of(exposure.categories, [](const CategoryExposure& one) {
        return one.bearing == Bearing::kRisk && one.direct > 0;
      });
      const bool slight = !direct && risky < kSlightShare * exposure.total;
      add(slight ? Bearing::kNeutral : Bearing::kRisk,
          "{} of what it {} listed accounts within {}{}: {}.", format_share(risky, exposure.total),
          exposure.direction == Direction::kForward ? "sent went to" : "received came from",
          counted(hops, "hop"), direct ? "" : ", none of it directly", money(risky, all_.asset));
    }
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
      amount += dealing.turnover.sent - dealing.turnover.received;
      ++scams;
    }
    size_t told = 0;
    for (const auto& [asset, loss] : losses) {
      if (asset == all_.asset) all_.lost = loss.first;
      if (asset != all_.asset && ++told > kMostAssets) continue;
      add(Bearing::kLoss, "It lost {} to {}. That makes it a victim, not a suspect.",
          money(loss.first, asset), counted(loss.second, "listed scam"));
    }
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
    const History history = scene_.ledger().history(all_.account);
    if (history == History::kPartial || history == History::kFragment) {
      add(Bearing::kNeutral, "The input holds only part of its history.");
    }
    if (std::ranges::any_of(all_.exposure, &Exposure::untimed)) {
      add(Bearing::kNeutral, "Transfers with no time are taken to come last, all at once.");
    }
    if (known_.labels().empty()) {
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
    all.exposure.push_back(exposure_of(scene, known, account, all.dealings, direction, settings));
  }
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
