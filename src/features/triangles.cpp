#include "features/triangles.h"

#include <algorithm>

#include "base/sort.h"

namespace chainsift {
namespace {

constexpr size_t kAhead = 8;

// Accounts' numbers are spread evenly, so a guess by proportion lands close, and the search widens
// from there.
uint32_t transfers_with(std::span<const Neighbour> list, AccountId account) {
  if (account > list.back().account) return 0;
  size_t low = list.size() * account / (list.back().account + 1);
  size_t high = low;
  for (size_t step = 16; low > 0 && list[low].account > account; step *= 4) {
    high = std::exchange(low, low - std::min(low, step));
  }
  for (size_t step = 16; list[high].account < account; step *= 4) {
    low = std::exchange(high, std::min(high + step, list.size() - 1));
  }
  const Neighbour& found =
      *std::ranges::lower_bound(&list[low], &list[high], account, {}, &Neighbour::account);
  return found.account == account ? found.transfers() : 0;
}

}  // namespace

// Each link is looked for in the shorter list of its two ends, so an account beside a hub never
// walks the hub's list.
uint64_t transfers_among_neighbours(const Workspace& workspace, AccountId account) {
  if (!workspace.elsewhere().triangles.empty()) return workspace.elsewhere().triangles[account];
  const Graph& graph = workspace.graph();
  const std::span<const Neighbour> ring = graph.neighbours(account);
  if (ring.size() < 2) return 0;
  thread_local std::vector<uint64_t> by_size;
  std::vector<uint64_t>& members = by_size;
  members.clear();
  const auto prefetch = [&](AccountId member) {
    if (graph.is_flat(member)) __builtin_prefetch(graph.neighbours(member).data());
  };
  for (const Neighbour& member : ring) {
    const size_t parties = graph.party_count(member.account);
    if (parties < 2) continue;
    prefetch(member.account);
    members.push_back(parties << 32 | member.account);
  }
  if (members.size() < 2) return 0;
  sort_keys(members);

  thread_local std::vector<uint64_t> marks;
  marks.resize(std::max(marks.size(), graph.account_count() / 64 + 1));
  uint64_t* const waiting = marks.data();
  for (const AccountId member : members) waiting[member / 64] |= 1ULL << member % 64;
  uint64_t transfers = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    const AccountId member = members[i];
    waiting[member / 64] &= ~(1ULL << member % 64);
    if (i + kAhead < members.size()) prefetch(members[i + kAhead]);
    const std::span<const uint64_t> later = std::span(members).subspan(i + 1);
    const bool walks = members[i] >> 32 < 64 * later.size();
    if (!walks && !graph.is_flat(member)) {
      for (const AccountId other : later) transfers += graph.transfers_between(member, other);
      continue;
    }
    const std::span<const Neighbour> theirs = graph.neighbours(member);
    if (walks) {
      for (const Neighbour& other : theirs) {
        transfers += (waiting[other.account / 64] >> other.account % 64 & 1) * other.transfers();
      }
      continue;
    }
    for (const AccountId other : later) transfers += transfers_with(theirs, other);
  }
  return transfers;
}

}  // namespace chainsift
