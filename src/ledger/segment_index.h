#pragma once

#include <algorithm>
#include <bit>
#include <mutex>
#include <tuple>

#include "ledger/graph.h"
#include "ledger/segment.h"

namespace chainsift {

// Positions among a segment's events, two for each row, are 32 bits wide.
constexpr size_t kMaxSegmentRows = INT32_MAX;

// One end's note that a row is poisoning. The same mark in a later segment withdraws it.
struct Mark {
  AccountId account;
  Poisoning poisoning;

  auto operator<=>(const Mark&) const = default;
};

// The graph of one segment's rows, poisoning included. Like the segment, it is plain columns.
struct SegmentIndex {
  GraphView view;  // What its events show; `times` is false if no row has one.

  // Each account in the segment has a slot: first these, which earlier segments know, in order,
  // and then the new ones.
  Column<AccountId> known;
  AccountId first_account = 0;

  Column<Degree> degrees;
  Column<uint32_t> event_starts;
  Column<Event> events;
  Column<uint32_t> event_rows;
  Column<uint32_t> neighbour_starts;
  Column<Neighbour> neighbours;

  Column<uint64_t> looks;  // look_of(address) << 32 | account, for the new accounts, in order.
  Column<Mark> marks;      // In order.

  AccountId account_in(size_t slot) const {
    return slot < known.size() ? known[slot] : first_account + (slot - known.size());
  }
  std::optional<size_t> slot_of(AccountId account) const {
    if (account >= first_account) {
      const size_t slot = known.size() + (account - first_account);
      return slot < degrees.size() ? std::optional(slot) : std::nullopt;
    }
    if (known.empty()) return std::nullopt;
    // A binary search with no branch to mispredict.
    size_t slot = 0;
    for (size_t left = known.size(); left > 1; left -= left / 2) {
      slot += (known[slot + left / 2] <= account) * (left / 2);
    }
    return known[slot] == account ? std::optional(slot) : std::nullopt;
  }
  std::span<const Neighbour> neighbours_in(size_t slot) const {
    return neighbours.subspan(neighbour_starts[slot],
                              neighbour_starts[slot + 1] - neighbour_starts[slot]);
  }
};

struct IndexSlot {
  std::once_flag filled;
  SegmentIndex index;
};

// All but the marks. Events show `asset` if the segment has amounts of it, and otherwise the asset
// that it has most amounts of.
SegmentIndex index_segment(const Segment& segment, std::optional<AssetId> asset);

// The order of a history, but for the counterparty. Amounts are never negative, so their bits sort
// as they do, with NaN last.
inline std::pair<uint64_t, uint64_t> content_of(const Event& event) {
  return {uint64_t{event.time} << 1 | event.sent, std::bit_cast<uint64_t>(event.amount)};
}

inline double shown_amount(const Segment& segment, size_t row, std::optional<AssetId> asset) {
  return segment.asset[row] == asset && !std::isnan(segment.amount[row]) ? segment.amount[row]
                                                                         : NAN;
}

}  // namespace chainsift
