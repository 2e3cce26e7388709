#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "base/column.h"
#include "ledger/transfer.h"

namespace chainsift {

class Ledger;

// A transfer as one of its two accounts sees it. A transfer to oneself is seen twice.
struct Event {
  double amount;  // NaN unless it is in the graph's asset.
  Time time;
  AccountId other : 31;
  AccountId sent : 1;

  bool has_amount() const { return !std::isnan(amount); }
  bool has_time() const { return time != kNoTime; }
};

// Another account that this one dealt with, and how many transfers went each way.
struct Neighbour {
  AccountId account;
  uint32_t sent;
  uint32_t received;

  uint32_t transfers() const { return sent + received; }
};

// Counts of transfers. Those to oneself count as received and as sent too.
struct Degree {
  uint32_t received;
  uint32_t sent;
  uint32_t to_self;

  uint64_t total() const { return uint64_t{received} + sent; }
};

// What of a ledger a graph shows, besides who dealt with whom.
struct GraphView {
  std::optional<AssetId> asset;  // Amounts are of this one alone.
  bool times = true;

  bool operator==(const GraphView&) const = default;
};

// The directed multigraph of a ledger, in flat arrays.
class Graph {
 public:
  Graph(const Ledger& ledger, const GraphView& view);

  size_t account_count() const { return degrees_.size(); }
  const Degree& degree(AccountId account) const { return degrees_[account]; }

  // In time order. Simultaneous transfers go by content: received first, then by amount.
  std::span<const Event> history(AccountId account) const {
    return events_.subspan(event_starts_[account], degrees_[account].total());
  }

  // In order of number.
  std::span<const Neighbour> neighbours(AccountId account) const {
    return neighbours_.subspan(neighbour_starts_[account],
                               neighbour_starts_[account + 1] - neighbour_starts_[account]);
  }

  // All neighbour lists end to end, in which each link stands twice.
  size_t link_end_count() const { return neighbours_.size(); }
  std::pair<AccountId, AccountId> link_end(size_t position) const;
  bool linked(AccountId first, AccountId second) const;

 private:
  Column<Degree> degrees_;
  Column<uint64_t> event_starts_;
  Column<Event> events_;
  Column<uint64_t> neighbour_starts_;
  Column<Neighbour> neighbours_;
};

}  // namespace chainsift
