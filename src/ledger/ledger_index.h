#pragma once

#include "ledger/segment_index.h"

namespace chainsift {

// The indexes of a ledger's segments, read as one. Poisoning is marked here, but not left out.
class LedgerIndex {
 public:
  // Indexes the segments that have not been, preferably for `asset`.
  explicit LedgerIndex(std::span<const Segment> segments, std::optional<AssetId> asset = {});

  size_t size() const { return segments_.size(); }
  const Segment& segment(size_t number) const { return segments_[number]; }
  const SegmentIndex& index(size_t number) const { return segments_[number].index_slot->index; }
  size_t account_count() const;
  std::string_view address(AccountId account) const { return home_of(account).address(account); }
  uint64_t key(AccountId account) const;

  // Calls visit(segment's number, index, slot) for each segment that names the account.
  template <class Visit>
  void each_slot(AccountId account, Visit visit) const {
    for (uint32_t number = 0; number < size(); ++number) {
      if (const auto slot = index(number).slot_of(account)) visit(number, index(number), *slot);
    }
  }

  Degree degree(AccountId account) const;
  std::vector<Neighbour> neighbours(AccountId account) const;
  uint32_t transfers_between(AccountId first, AccountId second) const;
  bool linked(AccountId first, AccountId second) const {
    return transfers_between(first, second) > 0;
  }

  // Once each, in time order.
  std::vector<LedgerRow> rows(AccountId account) const;
  Time first_time(AccountId account) const;

  // Those in which the account is at either end, in order of row; with `row`, of that row alone.
  std::vector<Poisoning> poisonings(AccountId account, std::optional<LedgerRow> row = {}) const;

 private:
  const Segment& home_of(AccountId account) const;

  std::vector<Segment> segments_;
};

// What the last segment changes about which rows are poisoning, in order.
std::vector<Mark> mark_poisoning(const LedgerIndex& ledger);

}  // namespace chainsift
