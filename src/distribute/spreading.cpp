#include "distribute/spreading.h"

#include <bit>

namespace chainsift::distribute {
namespace {

// Most values are zero, so a mask says which follow. Gives whether any does.
bool write_values(std::span<const std::byte> bytes, Packer& out) {
  std::array<uint32_t, 64> words{};
  std::memcpy(words.data(), bytes.data(), bytes.size());
  const size_t count = bytes.size() / sizeof words[0];
  uint64_t mask = 0;
  for (size_t i = 0; i < count; ++i) mask |= uint64_t{words[i] != 0} << i;
  out.number(mask);
  for (uint64_t left = mask; left != 0; left &= left - 1) out.value(words[std::countr_zero(left)]);
  return mask != 0;
}

template <class Spread>
void read_values(Unpacker& in, Spread& spread, AccountId account, uint32_t round) {
  uint64_t mask = in.more() ? in.number() : 0;
  if (mask == 0) return;
  const std::span<std::byte> bytes = spread.passed_in(account, round);
  for (; mask != 0; mask &= mask - 1) {
    const auto word = in.value<uint32_t>();
    std::memcpy(&bytes[sizeof word * std::countr_zero(mask)], &word, sizeof word);
  }
}

// An account beside which the last round left something.
struct Passer {
  GlobalId id;
  std::vector<uint32_t> homes;
};

}  // namespace

void keep_links(Post& post, const Shard& shard) {
  Packer links;
  for (uint32_t rank = 0; rank < shard.own().size(); ++rank) {
    const std::span<const Neighbour> parties = shard.graph().neighbours(shard.own()[rank]);
    if (!LabelSpread<1>::passes(parties.size(), 0)) continue;
    links.clear();
    for (const Neighbour& party : parties) {
      links.number(shard.id(party.account) << 2 | (party.sent > 0) << 1 | (party.received > 0));
    }
    const bool always = LabelSpread<1>::passes(parties.size(), kRounds - 1);
    post.keep(always ? kFewLinks : kMoreLinks).entry(rank, links);
  }
}

void spread_labels(Post& post, const Orders& orders) {
  const uint32_t round = orders.round;
  // Only counterparties with something to pass on need numbers of their own.
  Roll roll;
  const AccountId silent = roll.number(UINT64_MAX);
  if (round == 0) {
    for (const KnownAccount& known : orders.known) roll.number(known.id);
  } else {
    post.read_entries(kPassed + round - 1, [&](GlobalId id, Unpacker&) { roll.number(id); });
  }
  const size_t speakers = roll.size();

  Sketch sketch;
  std::vector<Passer> passers;
  std::vector<Neighbour> parties;
  std::vector<uint32_t> homes;
  for (const Kind kind : {kFewLinks, kMoreLinks}) {
    post.read_entries(kind, [&](GlobalId id, Unpacker& in) {
      parties.clear();
      homes.clear();
      bool hears = false;
      while (in.more()) {
        const uint64_t link = in.number();
        const AccountId party = roll.find(link >> 2).value_or(silent);
        hears |= party != silent && party < speakers;
        parties.push_back(
            {party, static_cast<uint32_t>(link >> 1 & 1), static_cast<uint32_t>(link & 1)});
        homes.push_back(post.home(link >> 2));
      }
      if (!hears || !LabelSpread<1>::passes(parties.size(), round)) return;
      sketch.set_neighbours(roll.number(id), parties);
      passers.push_back({id, homes});
    });
  }
  std::ranges::sort(passers, {}, &Passer::id);

  const Ledger ledger = std::move(sketch).finish(roll.size());
  HeardSpread spread(Graph(ledger, {}), roll, orders);
  if (round > 0) spread.hear(post, roll, round - 1);
  Packer values;
  for (const Passer& passer : passers) {
    const AccountId account = *roll.find(passer.id);
    values.clear();
    bool any = write_values(spread.for_unlabelled.pass(account, round), values);
    if (orders.lanes) any |= write_values(spread.for_labelled.pass(account, round), values);
    if (!any) continue;
    for (const uint32_t home : passer.homes) {
      post.to(kPassed + round, home).entry(post.rank(passer.id), values);
    }
  }
}

HeardSpread::HeardSpread(const Graph& graph, const Roll& roll, const Orders& orders)
    : known(graph.account_count()), for_unlabelled(graph, known), for_labelled(graph, known) {
  for (const KnownAccount& one : orders.known) {
    if (const auto account = roll.find(one.id)) known.set(*account, one.abnormal != 0, one.lane);
  }
}

void HeardSpread::hear(Post& post, const Roll& roll, uint32_t round) {
  post.read_entries(kPassed + round, [&](GlobalId id, Unpacker& in) {
    const AccountId account = roll.find(id).value();
    read_values(in, for_unlabelled, account, round);
    read_values(in, for_labelled, account, round);
  });
  post.discard(kPassed + round);
}

}  // namespace chainsift::distribute
