#include "distribute/cards.h"

#include "features/neighbourhood.h"
#include "features/trails.h"

namespace chainsift::distribute {

void send_cards(Post& post, const Shard& shard) {
  Packer card;
  for (uint32_t rank = 0; rank < shard.own().size(); ++rank) {
    const Degree& degree = shard.graph().degree(shard.own()[rank]);
    card.clear();
    card.number(degree.received);
    card.number(degree.sent);
    card.number(shard.graph().neighbours(shard.own()[rank]).size());
    if (degree.to_self > 0) card.number(degree.to_self);
    shard.tell_parties(post, kCards, rank, card);
  }
}

Cards::Cards(Post& post, const Shard& shard, const Roll& roll)
    : degrees(shard.ledger().account_count()), parties(degrees.size()) {
  for (const AccountId account : shard.own()) {
    degrees[account] = shard.graph().degree(account);
    parties[account] = shard.graph().neighbours(account).size();
  }
  post.read_entries(kCards, [&](GlobalId id, Unpacker& in) {
    const AccountId account = roll.find(id).value();
    degrees[account].received = in.number();
    degrees[account].sent = in.number();
    parties[account] = in.number();
    degrees[account].to_self = in.more() ? in.number() : 0;
  });
  post.discard(kCards);
}

void send_profiles(Post& post, const Shard& shard, Workspace& workspace) {
  const Matrix profiles = workspace.rows(profile_family(), shard.own());
  Packer profile;
  for (uint32_t rank = 0; rank < profiles.rows(); ++rank) {
    profile.clear();
    for (const float value : profiles.row(rank)) profile.value(value);
    shard.tell_parties(post, kProfiles, rank, profile);
  }
}

Matrix read_profiles(Post& post, const Shard& shard, const Roll& roll) {
  Matrix profiles(shard.ledger().account_count(), profile_family()->features().size());
  post.read_entries(kProfiles, [&](GlobalId id, Unpacker& in) {
    for (float& value : profiles.row(roll.find(id).value())) value = in.value<float>();
  });
  post.discard(kProfiles);
  return profiles;
}

void send_histories(Post& post, const Shard& shard, const Cards& cards) {
  const auto is_quiet = [&](AccountId account) {
    return cards.degrees[account].total() <= kMotifTransfers;
  };
  Packer content;
  std::vector<Time> arrivals;
  for (uint32_t rank = 0; rank < shard.own().size(); ++rank) {
    if (!is_quiet(shard.own()[rank])) continue;
    const std::span<const Event> history = shard.graph().history(shard.own()[rank]);
    for (const Neighbour& party : shard.graph().neighbours(shard.own()[rank])) {
      const uint32_t home = shard.home(party.account);
      if (home == post.here() || post.to(kHistories, home).has_entry(rank)) continue;
      arrivals.clear();
      for (const Event& event : history) {
        if (shard.home(event.other) == home) arrivals.push_back(event.time);
      }
      // A walk from there goes on only by transfers that are near in time to the one it came by.
      content.clear();
      Time last = 0;
      size_t events = 0;
      for (const Event& event : history) {
        const auto near = [&](Time time) {
          return follows(time, event.time) || follows(event.time, time);
        };
        if (std::ranges::none_of(arrivals, near)) continue;
        content.number(shard.id(event.other) << 2 | is_quiet(event.other) << 1 | event.sent);
        content.number(event.time - std::exchange(last, event.time));
        ++events;
      }
      if (events > 1) post.to(kHistories, home).entry(rank, content);
    }
  }
}

Ledger sketch_two_hops(Post& post, const Shard& shard, Roll& roll) {
  Sketch sketch;
  // A counterparty through poisoning alone sends no card, and may yet be two hops away.
  const Cards cards(post, shard, roll);
  const auto has_card = [&](AccountId account) {
    return account < cards.degrees.size() && cards.degrees[account].total() > 0;
  };
  for (AccountId account = 0; account < cards.degrees.size(); ++account) {
    if (has_card(account)) sketch.set_degree(account, cards.degrees[account]);
  }
  for (const AccountId account : shard.own()) {
    sketch.set_degree(account, cards.degrees[account]);
    sketch.set_history(account, shard.graph().history(account));
    sketch.set_neighbours(account, shard.graph().neighbours(account));
  }
  std::vector<Event> history;
  post.read_entries(kHistories, [&](GlobalId id, Unpacker& in) {
    history.clear();
    for (Time time = 0; in.more();) {
      const uint64_t end = in.number();
      const AccountId other = roll.number(end >> 2);
      if ((end & 2) != 0 && !has_card(other)) sketch.set_degree(other, {kMotifTransfers});
      time += in.number();
      history.push_back({NAN, time, other, (end & 1) != 0});
    }
    sketch.set_history(roll.find(id).value(), history);
  });
  post.discard(kHistories);
  return std::move(sketch).finish(roll.size(), shard.view());
}

}  // namespace chainsift::distribute
