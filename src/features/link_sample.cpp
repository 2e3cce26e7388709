#include "features/link_sample.h"

#include <absl/container/flat_hash_map.h>

namespace chainsift {

LinkSample sample_links(const Graph& graph, size_t count, Random& random) {
  LinkSample sample;
  absl::flat_hash_map<AccountId, uint32_t> positions;
  const auto position = [&](AccountId account) {
    const auto [entry, added] = positions.try_emplace(account, sample.accounts.size());
    if (added) sample.accounts.push_back(account);
    return entry->second;
  };
  const auto accounts = static_cast<double>(graph.account_count());
  const auto links = static_cast<double>(graph.link_end_count());
  const double draws = accounts * static_cast<double>(count);
  for (size_t i = 0; i < count && links > 0; ++i) {
    const auto [first, second] = graph.link_end(random.below(graph.link_end_count()));
    sample.examples.push_back(
        {position(first), position(second), true, static_cast<float>(links / draws)});
  }
  // An account is not linked to itself, so even a complete graph has such pairs.
  for (size_t found = 0; found < count && accounts > 0;) {
    const AccountId first = random.below(graph.account_count());
    const AccountId second = random.below(graph.account_count());
    if (graph.linked(first, second)) continue;
    sample.examples.push_back({position(first), position(second), false,
                               static_cast<float>((accounts * accounts - links) / draws)});
    ++found;
  }
  return sample;
}

}  // namespace chainsift
