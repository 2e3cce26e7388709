#include "detect/protections.h"

#include <algorithm>
#include <optional>

#include "features/label_spread.h"
#include "features/nearby_labels.h"

namespace chainsift {
namespace {

// An account's transfers with known abnormal ones: received, then sent.
struct Balance {
  std::array<double, 2> amounts{}, other_transfers{};
  bool dealt = false;

  bool got_nothing() const { return amounts[0] == 0 && other_transfers[0] == 0; }
  bool paid() const { return amounts[1] > 0 || other_transfers[1] > 0; }
  bool is_a_loss() const {
    if (amounts[0] != amounts[1]) return amounts[1] > amounts[0];
    // Anyone can be sent nothing.
    return got_nothing() ? dealt : other_transfers[1] > other_transfers[0];
  }
};

Balance balance_with_abnormal(const Graph& graph, const KnownLabels& known, AccountId account) {
  Balance balance;
  for (const Event& event : graph.history(account)) {
    if (event.other == account || !known.abnormal(event.other)) continue;
    balance.dealt = true;
    if (event.has_amount()) {
      balance.amounts[event.sent] += event.amount;
    } else {
      ++balance.other_transfers[event.sent];
    }
  }
  return balance;
}

// An account that collects from many may be a scam of its own, whoever it then pays.
bool collects(const Graph& graph, AccountId account) {
  constexpr int kLeastSenders = 5;
  return std::ranges::count_if(graph.neighbours(account), [](const Neighbour& party) {
           return party.received > 0;
         }) >= kLeastSenders;
}

bool is_service(const Graph& graph, const KnownLabels& known, AccountId account) {
  constexpr size_t kLeastParties = 100;
  const std::span<const Neighbour> parties = graph.neighbours(account);
  if (parties.size() < kLeastParties) return false;
  const size_t abnormal = std::ranges::count_if(
      parties, [&](const Neighbour& party) { return known.abnormal(party.account); });
  return 2 * abnormal < parties.size();
}

}  // namespace

std::string_view shield_words(Shield shield) {
  switch (shield) {
    case Shield::kVictim:
      return "not flagged: it gained nothing from the known abnormal accounts that it dealt with, "
             "so it is probably their victim";
    case Shield::kService:
      return "not flagged: it deals with many, as a service does, and only the labels nearby speak "
             "against it";
    case Shield::kNone:
      break;
  }
  return "";
}

Judgement judge(const Model& model, Workspace& workspace, std::span<const AccountId> accounts,
                std::span<const LabelledAccount> labelled) {
  const Pipeline& pipeline = model.pipeline;
  Judgement judgement{pipeline.log_odds(workspace, accounts), std::vector<Shield>(accounts.size())};
  auto& [raw, shields] = judgement;
  const Graph& graph = workspace.graph();
  const NearbyLabels* const memory = pipeline.nearby_labels();
  const auto flags = [&](float value) { return model.calibration.flags(value); };
  if ((memory == nullptr && labelled.empty()) || std::ranges::none_of(raw, flags)) return judgement;
  std::optional<KnownLabels> given;
  if (memory == nullptr) {
    given.emplace(graph.account_count());
    for (const auto& [account, label] : labelled) given->set(account, label->abnormal, 0);
  }
  const KnownLabels& known = given ? *given : memory->known(workspace);

  // These stay flagged if the model would flag them with no labels near.
  std::vector<size_t> places;
  std::vector<AccountId> doubted;
  for (size_t i = 0; i < accounts.size(); ++i) {
    const AccountId account = accounts[i];
    if (!flags(raw[i]) || known.abnormal(account)) continue;
    // With no amounts nobody is known to have lost anything.
    const Balance balance =
        workspace.view().asset ? balance_with_abnormal(graph, known, account) : Balance();
    if (balance.is_a_loss()) {
      shields[i] = Shield::kVictim;
      if (balance.paid() && balance.got_nothing() && !collects(graph, account)) continue;
    } else if (is_service(graph, known, account)) {
      shields[i] = Shield::kService;
    } else {
      continue;
    }
    places.push_back(i);
    doubted.push_back(account);
  }
  const std::vector<float> alone = pipeline.log_odds(workspace, doubted, LabelColumns::kBlank);
  for (size_t i = 0; i < places.size(); ++i) {
    if (flags(alone[i])) shields[places[i]] = Shield::kNone;
  }

  // Just under the threshold, in their old order.
  const double threshold = model.calibration.threshold;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (shields[i] == Shield::kNone) continue;
    raw[i] = static_cast<float>(threshold - 0.01 - 0.1 / (1 + raw[i] - threshold));
  }
  return judgement;
}

}  // namespace chainsift
