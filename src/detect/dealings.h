#pragma once

#include <array>
#include <unordered_map>

#include "ledger/graph.h"
#include "ledger/labels.h"

namespace chainsift {

// An account's direct dealings with listed accounts other than itself.
struct Dealings {
  uint32_t counterparties = 0;
  AccountId main_counterparty = 0;  // The one with the most transfers.
  uint32_t main_transfers = 0;
  // Received from them, then sent to them. Amounts are of the graph's asset alone.
  std::array<uint64_t, 2> transfers{};
  std::array<double, 2> amounts{};
};

// Only accounts that have any are present.
std::unordered_map<AccountId, Dealings> dealings_with_listed(
    const Graph& graph, std::span<const LabelledAccount> labelled);

}  // namespace chainsift
