#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "base/column.h"
#include "ledger/poisoning.h"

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

// The directed multigraph of a ledger, in flat arrays, without its address poisoning: an account
// that did nothing else has an empty history. Any thread may read it, and copies share it.
class Graph {
 public:
  // The first graph of a ledger indexes it, unless a store has. Later ones cost next to nothing.
  Graph(const Ledger& ledger, const GraphView& view);
  // The same graph. It takes over what `earlier`, the last copy of a graph of this ledger before it
  // changed, has worked out about the accounts that the change leaves alone.
  Graph(const Ledger& ledger, const GraphView& view, Graph earlier);

  size_t account_count() const { return account_count_; }
  const Degree& degree(AccountId account) const {
    return is_flat(account) ? degrees_[account] : joined_degree(account);
  }

  // In time order. Simultaneous transfers go by content: received first, then by amount.
  std::span<const Event> history(AccountId account) const {
    if (!is_flat(account) || !flat_events_) return joined_history(account);
    return {events_ + event_starts_[account], events_ + event_starts_[account + 1]};
  }

  // In order of number.
  std::span<const Neighbour> neighbours(AccountId account) const {
    if (!is_flat(account)) return joined_neighbours(account);
    return {neighbours_ + neighbour_starts_[account], neighbours_ + neighbour_starts_[account + 1]};
  }

  // These two are cheap even for a hub whose list has yet to be joined.
  size_t party_count(AccountId account) const {
    if (!is_flat(account)) return joined_party_count(account);
    return neighbour_starts_[account + 1] - neighbour_starts_[account];
  }
  uint32_t transfers_between(AccountId first, AccountId second) const;
  // False when asking for its lists may mean joining them.
  bool is_flat(AccountId account) const {
    return joined_ == nullptr || (joined_[account / 64] >> account % 64 & 1) == 0;
  }
  // Starts to fetch the places of its history and neighbours.
  void prefetch(AccountId account) const {
    if (!is_flat(account)) return;
    __builtin_prefetch(event_starts_ + account);
    __builtin_prefetch(neighbour_starts_ + account);
  }

  // All neighbour lists end to end, in which each link stands twice.
  size_t link_end_count() const;
  std::pair<AccountId, AccountId> link_end(size_t position) const;
  bool linked(AccountId first, AccountId second) const;

  // Every row of the ledger that names the account, once each and in time order: those of all
  // assets, and poisoning too.
  std::vector<LedgerRow> rows(AccountId account) const;

  std::optional<Poisoning> poisoning(LedgerRow row) const;
  // Those in which the account is target or poisoner, in order of row.
  std::vector<Poisoning> poisonings(AccountId account) const;
  PoisoningCounts poisoning_counts(AccountId account) const;

 private:
  // The first segment's index serves most accounts as it is. The lists of those in later segments
  // or in poisoning are joined when first asked for, as are histories in another view.
  class Joiner;
  explicit Graph(std::shared_ptr<Joiner> joiner);
  size_t joined_party_count(AccountId account) const;
  const Degree& joined_degree(AccountId account) const;
  std::span<const Event> joined_history(AccountId account) const;
  std::span<const Neighbour> joined_neighbours(AccountId account) const;

  std::shared_ptr<Joiner> joiner_;  // Owns what the pointers lead to.
  size_t account_count_ = 0;
  const uint64_t* joined_ = nullptr;  // A bit for each account.
  bool flat_events_ = false;
  const Degree* degrees_ = nullptr;
  const uint32_t* event_starts_ = nullptr;
  const Event* events_ = nullptr;
  const uint32_t* neighbour_starts_ = nullptr;
  const Neighbour* neighbours_ = nullptr;
};

}  // namespace chainsift
