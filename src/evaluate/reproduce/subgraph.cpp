#include "evaluate/reproduce/subgraph.h"

namespace chainsift {

Ledger walk_subgraph(const Ledger& ledger, const Graph& graph, size_t size, Random& random) {
  constexpr size_t kPatience = 1000;
  const size_t accounts = graph.account_count();
  if (size >= accounts) return ledger;
  std::vector<bool> met(accounts);
  AccountId here = random.below(accounts);
  for (size_t count = 0, idle = 0; count < size;) {
    if (met[here]) {
      ++idle;
    } else {
      met[here] = true;
      ++count;
      idle = 0;
    }
    const std::span<const Neighbour> neighbours = graph.neighbours(here);
    here = neighbours.empty() || idle >= kPatience
               ? random.below(accounts)
               : neighbours[random.below(neighbours.size())].account;
  }
  return ledger.filtered([&](const Segment& segment, size_t row) {
    return met[segment.from[row]] && met[segment.to[row]];
  });
}

}  // namespace chainsift
