#include "detect/dealings.h"

namespace chainsift {

std::unordered_map<AccountId, Dealings> dealings_with_listed(
    const Graph& graph, std::span<const LabelledAccount> labelled) {
  std::unordered_map<AccountId, Dealings> all;
  for (const auto& [listed, label] : labelled) {
    if (!label->abnormal) continue;
    for (const Neighbour& neighbour : graph.neighbours(listed)) {
      Dealings& dealings = all[neighbour.account];
      ++dealings.counterparties;
      dealings.transfers[0] += neighbour.sent;
      dealings.transfers[1] += neighbour.received;
      if (neighbour.transfers() > dealings.main_transfers) {
        dealings.main_transfers = neighbour.transfers();
        dealings.main_counterparty = listed;
      }
    }
    for (const Event& event : graph.history(listed)) {
      if (event.other != listed && event.has_amount()) {
        all[event.other].amounts[event.sent ? 0 : 1] += event.amount;
      }
    }
  }
  return all;
}

}  // namespace chainsift
