#include "distribute/following.h"

namespace chainsift::distribute {
namespace {

uint64_t progress_of(const Trail& trail) { return trail.length * Trail::kKinds + trail.kind; }

void send(Post& post, uint32_t round, const Trail& trail, GlobalId origin, GlobalId at) {
  Packer& out = post.to(kTrails + round, post.home(at));
  out.number(post.rank(at));
  out.number(origin);
  out.number(progress_of(trail));
  if (!trail.peels()) return;
  out.value(trail.hop.amount);
  out.value(trail.hop.time);
}

std::vector<Trail> receive(Post& post, uint32_t round, Roll& roll) {
  std::vector<Trail> trails;
  post.read(kTrails + round, [&](uint32_t /*sender*/, Unpacker& in) {
    while (in.more()) {
      Trail& trail = trails.emplace_back();
      trail.hop.other = roll.number(post.id(post.here(), in.number()));
      trail.origin = roll.number(in.number());
      const uint64_t progress = in.number();
      trail.kind = progress % Trail::kKinds;
      trail.length = progress / Trail::kKinds;
      if (!trail.peels()) continue;
      trail.hop.amount = in.value<double>();
      trail.hop.time = in.value<Time>();
    }
  });
  post.discard(kTrails + round);
  return trails;
}

// The lists of the accounts that the trails have got to.
Ledger sketch_stops(Post& post, std::span<const Trail> trails, Roll& roll) {
  std::vector<bool> reached(roll.size());
  for (const Trail& trail : trails) reached[trail.hop.other] = true;
  Sketch sketch;
  std::vector<Event> history;
  std::vector<Neighbour> parties;
  post.read_entries(kShortHistories, [&](GlobalId id, Unpacker& in) {
    const std::optional<AccountId> account = roll.find(id);
    if (!account || *account >= reached.size() || !reached[*account]) return;
    history.clear();
    parties.clear();
    Degree degree{};
    for (Time time = 0; in.more();) {
      const uint64_t end = in.number();
      const bool sent = end % 2 != 0;
      const AccountId other = roll.number(end / 2);
      time += in.number();
      history.push_back({in.value<double>(), time, other, sent});
      ++(sent ? degree.sent : degree.received);
      if (other == *account) continue;
      auto party = std::ranges::find(parties, other, &Neighbour::account);
      if (party == parties.end()) party = parties.insert(party, {other});
      ++(sent ? party->sent : party->received);
    }
    sketch.set_degree(*account, degree);
    sketch.set_history(*account, history);
    sketch.set_neighbours(*account, parties);
  });
  return std::move(sketch).finish(roll.size());
}

}  // namespace

void start_trails(Post& post, const Shard& shard) {
  const Graph& graph = shard.graph();
  Packer history;
  for (uint32_t rank = 0; rank < shard.own().size(); ++rank) {
    const AccountId account = shard.own()[rank];
    for (uint8_t kind = 0; kind < Trail::kKinds; ++kind) {
      if (const std::optional<Trail> trail = start_trail(graph, account, kind)) {
        send(post, 0, *trail, shard.id(account), shard.id(trail->hop.other));
      }
    }
    // A trail arrives on one side of an account and leaves on the other.
    const Degree& degree = graph.degree(account);
    if (degree.total() > kMotifTransfers || degree.received == 0 || degree.sent == 0) continue;
    history.clear();
    Time last = 0;
    for (const Event& event : graph.history(account)) {
      history.number(2 * shard.id(event.other) + event.sent);
      history.number(event.time - std::exchange(last, event.time));
      history.value(event.amount);
    }
    post.keep(kShortHistories).entry(rank, history);
  }
}

void follow_trails(Post& post, uint32_t round) {
  Roll roll;
  std::vector<Trail> trails = receive(post, round - 1, roll);
  if (trails.empty()) return;
  const Ledger ledger = sketch_stops(post, trails, roll);
  const Graph graph(ledger, {});
  for (Trail& trail : trails) {
    const GlobalId origin = roll.id(trail.origin);
    if (extend_trail(graph, trail)) {
      send(post, round, trail, origin, roll.id(trail.hop.other));
    } else if (trail.length > 0) {
      Packer& out = post.to(kTrailEnds + round, post.home(origin));
      out.number(post.rank(origin));
      out.number(progress_of(trail));
    }
  }
}

std::vector<TrailLengths> read_trail_lengths(Post& post, const Shard& shard) {
  std::vector<TrailLengths> lengths(shard.ledger().account_count());
  for (uint32_t round = 0; round < kRounds; ++round) {
    post.read(kTrailEnds + round, [&](uint32_t /*sender*/, Unpacker& in) {
      while (in.more()) {
        TrailLengths& own = lengths[shard.own()[in.number()]];
        const uint64_t progress = in.number();
        own[progress % Trail::kKinds] = progress / Trail::kKinds;
      }
    });
  }
  return lengths;
}

}  // namespace chainsift::distribute
