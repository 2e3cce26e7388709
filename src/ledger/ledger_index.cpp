#include "ledger/ledger_index.h"

namespace chainsift {

LedgerIndex::LedgerIndex(std::span<const Segment> segments, std::optional<AssetId> asset) {
  for (const Segment& segment : segments) {
    segments_.push_back(segment);
    IndexSlot& slot = *segment.index_slot;
    std::call_once(slot.filled, [&] {
      slot.index = index_segment(segment, asset);
      slot.index.marks = Column(mark_poisoning(*this));
    });
  }
}

size_t LedgerIndex::account_count() const {
  if (segments_.empty()) return 0;
  return segments_.back().first_account + segments_.back().account_keys.size();
}

const Segment& LedgerIndex::home_of(AccountId account) const {
  return *std::prev(std::ranges::upper_bound(segments_, account, {}, &Segment::first_account));
}

uint64_t LedgerIndex::key(AccountId account) const {
  const Segment& home = home_of(account);
  return home.account_keys[account - home.first_account];
}

Degree LedgerIndex::degree(AccountId account) const {
  Degree sum{};
  each_slot(account, [&](uint32_t, const SegmentIndex& index, size_t slot) {
    sum.received += index.degrees[slot].received;
    sum.sent += index.degrees[slot].sent;
    sum.to_self += index.degrees[slot].to_self;
  });
  return sum;
}

std::vector<Neighbour> LedgerIndex::neighbours(AccountId account) const {
  std::vector<Neighbour> all;
  // Later segments are smaller, so they are merged first.
  for (size_t number = size(); number-- > 0;) {
    const auto slot = index(number).slot_of(account);
    if (!slot) continue;
    const std::span<const Neighbour> more = index(number).neighbours_in(*slot);
    std::vector<Neighbour> merged;
    merged.reserve(all.size() + more.size());
    auto next = more.begin();
    for (Neighbour neighbour : all) {
      while (next != more.end() && next->account < neighbour.account) merged.push_back(*next++);
      if (next != more.end() && next->account == neighbour.account) {
        neighbour.sent += next->sent;
        neighbour.received += next++->received;
      }
      merged.push_back(neighbour);
    }
    merged.insert(merged.end(), next, more.end());
    all = std::move(merged);
  }
  return all;
}

uint32_t LedgerIndex::transfers_between(AccountId first, AccountId second) const {
  uint32_t transfers = 0;
  each_slot(first, [&](uint32_t, const SegmentIndex& index, size_t slot) {
    const std::span<const Neighbour> list = index.neighbours_in(slot);
    const auto found = std::ranges::lower_bound(list, second, {}, &Neighbour::account);
    if (found != list.end() && found->account == second) transfers += found->transfers();
  });
  return transfers;
}

std::vector<LedgerRow> LedgerIndex::rows(AccountId account) const {
  std::vector<LedgerRow> rows;
  each_slot(account, [&](uint32_t number, const SegmentIndex& index, size_t slot) {
    const size_t earlier = rows.size();
    for (size_t i = index.event_starts[slot]; i < index.event_starts[slot + 1]; ++i) {
      const Event& event = index.events[i];
      if (event.other != account || event.sent) rows.push_back({number, index.event_rows[i]});
    }
    const auto time = [&](LedgerRow row) { return segments_[row.segment].time[row.row]; };
    const auto added = rows.begin() + earlier;
    const auto overlap = std::ranges::upper_bound(rows.begin(), added, time(*added), {}, time);
    std::ranges::inplace_merge(overlap, added, rows.end(), {}, time);
  });
  return rows;
}

Time LedgerIndex::first_time(AccountId account) const {
  Time first = kNoTime;
  each_slot(account, [&](uint32_t, const SegmentIndex& index, size_t slot) {
    first = std::min(first, index.events[index.event_starts[slot]].time);
  });
  return first;
}

std::vector<Poisoning> LedgerIndex::poisonings(AccountId account,
                                               std::optional<LedgerRow> row) const {
  const auto place = [&](const Mark& mark) {
    return std::pair(mark.account, row ? mark.poisoning.row : LedgerRow{});
  };
  std::vector<Poisoning> standing;
  for (size_t number = 0; number < size(); ++number) {
    const auto marks = std::ranges::equal_range(
        index(number).marks, std::pair(account, row.value_or(LedgerRow{})), {}, place);
    if (marks.empty()) continue;
    std::vector<Poisoning> changed;
    for (const Mark& mark : marks) changed.push_back(mark.poisoning);
    std::vector<Poisoning> after;
    std::ranges::set_symmetric_difference(standing, changed, std::back_inserter(after));
    standing = std::move(after);
  }
  return standing;
}

}  // namespace chainsift
