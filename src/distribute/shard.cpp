#include "distribute/shard.h"

#include <absl/container/flat_hash_map.h>

#include "base/buffer.h"
#include "distribute/dealing.h"
#include "distribute/tally.h"
#include "ledger/address.h"
#include "ledger/ledger_index.h"

namespace chainsift::distribute {
namespace {

std::vector<AccountId> at_home(std::span<const uint32_t> homes, uint32_t home) {
  std::vector<AccountId> accounts;
  for (AccountId account = 0; account < homes.size(); ++account) {
    if (homes[account] == home) accounts.push_back(account);
  }
  return accounts;
}

// The rows go in each sender's time order, which needs few bytes and no sorting later.
void keep_rows(const Ledger& ledger, const SegmentIndex& index, Packer& out) {
  const Segment& segment = ledger.segments().front();
  out.number(ledger.assets().size());
  for (const Asset& asset : ledger.assets().subspan(1)) out.asset(asset);
  out.number(ledger.account_count());
  out.number(segment.size());
  std::vector<double> amounts;
  amounts.reserve(segment.size());
  for (AccountId account = 0; account < ledger.account_count(); ++account) {
    out.address(ledger.address(account));
    out.number(index.degrees[account].sent);
    Time last = 0;
    for (size_t i = index.event_starts[account]; i < index.event_starts[account + 1]; ++i) {
      if (!index.events[i].sent) continue;
      const uint32_t row = index.event_rows[i];
      out.number(segment.to[row]);
      out.number(segment.time[row] - std::exchange(last, segment.time[row]));
      if (ledger.assets().size() > 1) out.number(segment.asset[row]);
      amounts.push_back(segment.amount[row]);
    }
  }
  out.array(amounts);
}

Ledger read_rows(Unpacker& in) {
  std::vector<Asset> tokens(in.number() - 1);
  for (Asset& asset : tokens) asset = in.asset();
  const size_t accounts = in.number();
  const size_t rows = in.number();
  const Buffer<uint64_t> keys(accounts), ends(accounts);
  const Buffer<AccountId> from(rows), to(rows);
  const Buffer<AssetId> asset(rows);
  const Buffer<Time> time(rows);
  std::vector<char> text;
  size_t row = 0;
  for (AccountId account = 0; account < accounts; ++account) {
    const std::string_view address = in.address();
    keys[account] = address_key(address);
    text.insert(text.end(), address.begin(), address.end());
    ends[account] = text.size();
    const size_t end = row + in.number();
    for (Time last = 0; row < std::min(end, rows); ++row) {
      from[row] = account;
      to[row] = in.number();
      time[row] = last += in.number();
      if (!tokens.empty()) asset[row] = in.number();
    }
  }
  Segment segment;
  segment.account_keys = keys.column();
  segment.address_ends = ends.column();
  segment.address_bytes = Column(std::move(text));
  segment.from = from.column();
  segment.to = to.column();
  segment.asset = asset.column();
  segment.amount = Column(in.array<double>());
  segment.time = time.column();
  segment.index_slot = std::make_shared<IndexSlot>();
  Ledger ledger;
  ledger.append(std::move(segment), tokens);
  return ledger;
}

// A row's place differs between partitions, so a mark names it by content. Equal rows are always
// marked alike.
void send_mark(const Ledger& ledger, const Poisoning& poisoning, Packer& out) {
  const Segment& segment = ledger.segments().front();
  const uint32_t row = poisoning.row.row;
  out.address(ledger.address(poisoning.target));
  out.address(ledger.address(poisoning.poisoner));
  out.address(ledger.assets()[segment.asset[row]].id);
  out.number(segment.from[row] == poisoning.target);
  out.value(segment.time[row]);
  out.value(segment.amount[row]);
  out.number(static_cast<uint32_t>(poisoning.bait));
}

std::vector<Mark> read_marks(Post& post, const Ledger& ledger) {
  using Content = std::tuple<AccountId, AccountId, AssetId, bool, Time, uint64_t>;
  absl::flat_hash_map<Content, Bait> baits;
  absl::flat_hash_map<std::string_view, AssetId> assets;
  for (const Asset& asset : ledger.assets()) assets.emplace(asset.id, assets.size());
  std::vector<bool> poisons(ledger.account_count());
  post.read(kMarks, [&](uint32_t /*sender*/, Unpacker& in) {
    const auto account = [&] { return ledger.find(in.address()).value(); };
    while (in.more()) {
      const Content content{account(),        account(),        assets.at(in.address()),
                            in.number() != 0, in.value<Time>(), in.value<uint64_t>()};
      baits[content] = static_cast<Bait>(in.number());
      poisons[std::get<1>(content)] = true;
    }
  });
  std::vector<Mark> marks;
  const Segment& segment = ledger.segments().front();
  for (uint32_t row = 0; row < segment.size() && !baits.empty(); ++row) {
    for (const bool sent : {false, true}) {
      const AccountId target = (sent ? segment.from : segment.to)[row];
      const AccountId poisoner = (sent ? segment.to : segment.from)[row];
      if (!poisons[poisoner]) continue;
      const auto found =
          baits.find(Content{target, poisoner, segment.asset[row], sent, segment.time[row],
                             std::bit_cast<uint64_t>(segment.amount[row])});
      if (found == baits.end()) continue;
      // No score shows who was imitated, and the poisoner's home may not know that account.
      const Poisoning poisoning{{0, row}, target, poisoner, target, found->second};
      marks.insert(marks.end(), {{target, poisoning}, {poisoner, poisoning}});
    }
  }
  std::ranges::sort(marks);
  return marks;
}

// Indexes the ledger with the homes' marks, in place of what its own rows would suggest.
Ledger read_ledger_of_shard(Post& post, const Orders& orders, GraphView& view) {
  Ledger ledger;
  post.read(kRows, [&](uint32_t /*sender*/, Unpacker& in) { ledger = read_rows(in); });
  post.discard(kRows);
  view.times = orders.times;
  // One past the last, where this partition has none of the asset.
  if (orders.asset) {
    view.asset =
        std::ranges::find(ledger.assets(), *orders.asset, &Asset::id) - ledger.assets().begin();
  }
  const Segment& segment = ledger.segments().front();
  IndexSlot& slot = *segment.index_slot;
  std::call_once(slot.filled, [&] {
    slot.index = index_segment(segment, view.asset);
    slot.index.marks = Column(read_marks(post, ledger));
  });
  return ledger;
}

}  // namespace

void found_shard(Post& post, const Orders& orders) {
  const Ledger ledger = gather_transfers(post);
  if (ledger.transfer_count() == 0) return;
  const std::vector<uint32_t> homes = find_homes(ledger, post.partitions());
  const std::vector<AccountId> own = at_home(homes, post.here());
  const LedgerIndex indexed(ledger.segments());
  const SegmentIndex& index = indexed.index(0);
  keep_rows(ledger, index, post.keep(kRows));
  for (const auto& [account, poisoning] : index.marks) {
    if (account != poisoning.target || homes[account] != post.here()) continue;
    send_mark(ledger, poisoning, post.keep(kMarks));
    const uint32_t other = homes[poisoning.poisoner];
    if (other != post.here()) send_mark(ledger, poisoning, post.to(kMarks, other));
  }
  // Every ledger numbers its accounts in the same order, so the ranks need no names beside them.
  for (uint32_t rank = 0; rank < own.size(); ++rank) {
    for (const Neighbour& party : index.neighbours_in(own[rank])) {
      if (homes[party.account] != post.here())
        post.to(kRanks, homes[party.account]).entry(rank, {});
    }
  }
  report_tally(post, orders, ledger, own);
}

Shard::Shard(Post& post, const Orders& orders)
    : ledger_(read_ledger_of_shard(post, orders, view_)), graph_(ledger_, view_) {
  homes_ = find_homes(ledger_, post.partitions());
  own_ = at_home(homes_, post.here());
  std::vector<std::vector<GlobalId>> told(post.partitions());
  post.read_entries(kRanks, [&](GlobalId id, Unpacker&) { told[post.home(id)].push_back(id); });
  std::vector<uint32_t> next(post.partitions());
  for (const uint32_t home : homes_) {
    const uint32_t place = next[home]++;
    ids_.push_back(home == post.here() ? post.id(home, place) : told[home].at(place));
  }
}

void Shard::tell_parties(Post& post, Kind kind, uint32_t rank, const Packer& content) const {
  for (const Neighbour& party : graph_.neighbours(own_[rank])) {
    post.to(kind, homes_[party.account]).entry(rank, content);
  }
}

}  // namespace chainsift::distribute
