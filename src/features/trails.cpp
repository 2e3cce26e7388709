#include "features/trails.h"

#include "base/parallel.h"
#include "features/workspace.h"

namespace chainsift {
namespace {

// Null when there is none, or when two share the place: names must not choose between them.
template <class Fits>
const Event* largest(std::span<const Event> history, size_t side, Fits fits) {
  const Event* best = nullptr;
  bool shared = false;
  for (const Event& event : history) {
    if (event.sent != side || !(event.amount > 0) || !fits(event)) continue;
    if (best != nullptr && event.amount < best->amount) continue;
    shared = best != nullptr && event.amount == best->amount;
    best = &event;
  }
  return shared ? nullptr : best;
}

const Neighbour* only_party(std::span<const Neighbour> parties, size_t side) {
  const Neighbour* only = nullptr;
  for (const Neighbour& party : parties) {
    if ((side == 1 ? party.sent : party.received) == 0) continue;
    if (only != nullptr) return nullptr;
    only = &party;
  }
  return only;
}

}  // namespace

Waypoints::Waypoints(const Workspace& workspace)
    : graph_(workspace.graph()), bits_(piece_count(graph_.account_count(), 64)) {
  parallel_for(graph_.account_count(), 1 << 16, [&](size_t begin, size_t end) {
    for (AccountId a = begin; a < end; ++a) bits_[a / 64] |= uint64_t{by_degree(a)} << a % 64;
  });
}

std::optional<Trail> start_trail(const Graph& graph, AccountId account, uint8_t kind) {
  Trail trail{.origin = account, .kind = kind};
  if (trail.peels()) {
    const Event* hop =
        largest(graph.history(account), trail.side(), [](const Event&) { return true; });
    if (hop == nullptr) return std::nullopt;
    trail.hop = *hop;
  } else {
    const Neighbour* only = only_party(graph.neighbours(account), trail.side());
    if (only == nullptr) return std::nullopt;
    trail.hop.other = only->account;
    trail.length = 1;
  }
  return trail;
}

bool extend_trail(const Graph& graph, Trail& trail) {
  const AccountId at = trail.hop.other;
  if (!is_passable(graph, at, trail.origin)) return false;
  const size_t side = trail.side();
  if (trail.peels()) {
    const Event* next = largest(graph.history(at), side, [&](const Event& event) {
      const Event& earlier = side == 1 ? trail.hop : event;
      const Event& later = side == 1 ? event : trail.hop;
      return event.other != at && follows(earlier.time, later.time) &&
             later.amount <= earlier.amount && later.amount >= earlier.amount / 2;
    });
    if (next == nullptr) return false;
    trail.hop = *next;
  } else {
    const Neighbour* only = only_party(graph.neighbours(at), side);
    if (only == nullptr) return false;
    trail.hop.other = only->account;
  }
  return ++trail.length < Trail::kLongest;
}

[[gnu::flatten]] TrailLengths trail_lengths(const Graph& graph, const Waypoints& waypoints,
                                            AccountId account) {
  TrailLengths lengths{};
#pragma GCC unroll 4
  for (uint8_t kind = 0; kind < Trail::kKinds; ++kind) {
    std::optional<Trail> trail = start_trail(graph, account, kind);
    if (!trail) continue;
    while (waypoints.has(trail->hop.other) && extend_trail(graph, *trail)) continue;
    lengths[kind] = trail->length;
  }
  return lengths;
}

}  // namespace chainsift
