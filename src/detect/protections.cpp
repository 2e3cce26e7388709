#include "detect/protections.h"

#include <algorithm>

#include "features/label_spread.h"
#include "features/nearby_labels.h"

namespace chainsift {
namespace {

bool is_victim(const Graph& graph, const KnownLabels& known, AccountId account) {
  std::array<double, 2> amounts{}, other_transfers{};
  bool dealt = false;
  for (const Event& event : graph.history(account)) {
    if (event.other == account || !known.has(event.other) || !known.abnormal(event.other)) continue;
    dealt = true;
    if (event.has_amount()) {
      amounts[event.sent] += event.amount;
    } else {
      ++other_transfers[event.sent];
    }
  }
  if (amounts[0] != amounts[1]) return amounts[1] > amounts[0];
  // Anyone can be sent nothing.
  if (amounts[0] == 0 && other_transfers[0] == 0) return dealt;
  return other_transfers[1] > other_transfers[0];
}

bool is_service(const Graph& graph, const KnownLabels& known, AccountId account) {
  constexpr size_t kLeastParties = 100;
  const std::span<const Neighbour> parties = graph.neighbours(account);
  if (parties.size() < kLeastParties) return false;
  const size_t abnormal = std::ranges::count_if(parties, [&](const Neighbour& party) {
    return known.has(party.account) && known.abnormal(party.account);
  });
  return 2 * abnormal < parties.size();
}

}  // namespace

std::vector<float> protected_log_odds(const Model& model, Workspace& workspace,
                                      std::span<const AccountId> accounts) {
  const Pipeline& pipeline = model.pipeline;
  std::vector<float> raw = pipeline.log_odds(workspace, accounts);
  const NearbyLabels* labels = pipeline.nearby_labels();
  if (labels == nullptr) return raw;

  const Graph& graph = workspace.graph();
  const KnownLabels& known = labels->known(workspace);
  std::vector<size_t> places;
  std::vector<AccountId> shielded;
  for (size_t i = 0; i < accounts.size(); ++i) {
    // With no amounts nobody is known to have lost anything.
    if (model.calibration.flags(raw[i]) &&
        ((workspace.view().asset && is_victim(graph, known, accounts[i])) ||
         is_service(graph, known, accounts[i]))) {
      places.push_back(i);
      shielded.push_back(accounts[i]);
    }
  }
  const std::vector<float> on_their_own =
      pipeline.log_odds(workspace, shielded, LabelColumns::kBlank);
  const double threshold = model.calibration.threshold;
  for (size_t i = 0; i < places.size(); ++i) {
    if (model.calibration.flags(on_their_own[i])) continue;
    // Just under the threshold, in their old order.
    float& value = raw[places[i]];
    value = static_cast<float>(threshold - 0.01 - 0.1 / (1 + value - threshold));
  }
  return raw;
}

}  // namespace chainsift
