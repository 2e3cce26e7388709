#include "ledger/graph.h"

#include <absl/container/flat_hash_map.h>

#include "base/runs.h"
#include "base/sort.h"
#include "ledger/account_memo.h"
#include "ledger/ledger.h"
#include "ledger/ledger_index.h"

namespace chainsift {
namespace {

// Joined lists are carried from one graph to the next until they take this much.
constexpr size_t kMostCarriedBytes = 96 << 20;

// What has been worked out about accounts that are not flat.
struct Memos {
  explicit Memos(size_t accounts)
      : degrees(accounts),
        histories(accounts),
        neighbours(accounts),
        baiters(accounts),
        parties(accounts, Use::kSparse) {}

  void forget(AccountId account) {
    degrees.forget(account);
    histories.forget(account);
    neighbours.forget(account);
    baiters.forget(account);
    parties[account] = 0;
  }

  void trim() {
    if (degrees.bytes() + histories.bytes() + neighbours.bytes() + baiters.bytes() >
        kMostCarriedBytes) {
      degrees.clear();
      histories.clear();
      neighbours.clear();
      baiters.clear();
    }
  }

  AccountMemo<Degree> degrees;
  AccountMemo<std::vector<Event>> histories;
  AccountMemo<std::vector<Neighbour>> neighbours;
  AccountMemo<std::vector<AccountId>> baiters;  // The other end of each poisoned row, in order.
  Buffer<uint32_t> parties;                     // Plus one, so that 0 is not yet known.

  // For each segment: how many counterparties an account first met in it.
  std::mutex mutex;
  std::vector<absl::flat_hash_map<AccountId, uint32_t>> newcomers;
};

// Every account whose lists the segment has a say in.
template <class Visit>
void each_account_of(const SegmentIndex& index, Visit visit) {
  for (const Mark& mark : index.marks) visit(mark.account);
  for (size_t slot = 0; slot < index.degrees.size(); ++slot) visit(index.account_in(slot));
}

}  // namespace

class Graph::Joiner {
 public:
  Joiner(const Ledger& ledger, const GraphView& shown, Joiner* earlier)
      : all(ledger.segments(), shown.asset), view(shown) {
    const auto join = [&](AccountId account) {
      if (joined.empty()) joined.resize(all.account_count() / 64 + 1);
      joined[account / 64] |= uint64_t{1} << account % 64;
    };
    if (all.size() > 0) {
      for (const Mark& mark : all.index(0).marks) join(mark.account);
    }
    for (size_t number = 1; number < all.size(); ++number) each_account_of(all.index(number), join);
    if (earlier != nullptr) take_over(*earlier);
    // The room to grow costs nothing until it is used.
    if (!memos) memos = std::make_unique<Memos>(all.account_count() * 5 / 4 + 1024);
    memos->newcomers.resize(all.size());
  }

  bool shows_as_is(const SegmentIndex& index) const {
    return (!index.view.asset || index.view.asset == view.asset) &&
           (view.times || !index.view.times);
  }

  Degree join_degree(AccountId account) const {
    Degree degree = all.degree(account);
    for (const LedgerRow row : poisoned_rows(account)) {
      --(all.segment(row.segment).from[row.row] == account ? degree.sent : degree.received);
    }
    return degree;
  }

  std::vector<Neighbour> join_neighbours(AccountId account) const {
    std::vector<Neighbour> list = all.neighbours(account);
    const std::vector<LedgerRow> poisoned = poisoned_rows(account);
    if (poisoned.empty()) return list;
    for (const LedgerRow row : poisoned) {
      const Segment& segment = all.segment(row.segment);
      const bool sent = segment.from[row.row] == account;
      const AccountId other = sent ? segment.to[row.row] : segment.from[row.row];
      Neighbour& neighbour = *std::ranges::lower_bound(list, other, {}, &Neighbour::account);
      --(sent ? neighbour.sent : neighbour.received);
    }
    std::erase_if(list, [](const Neighbour& neighbour) { return neighbour.transfers() == 0; });
    return list;
  }

  std::vector<Event> join_history(AccountId account) const {
    const std::vector<LedgerRow> poisoned = poisoned_rows(account);
    std::vector<Event> history;
    history.reserve(all.degree(account).total());
    all.each_slot(account, [&](uint32_t number, const SegmentIndex& index, size_t slot) {
      const size_t earlier = history.size();
      const bool as_is = shows_as_is(index);
      for (size_t i = index.event_starts[slot]; i < index.event_starts[slot + 1]; ++i) {
        const uint32_t& row = index.event_rows[i];
        if (!poisoned.empty() && std::ranges::binary_search(poisoned, LedgerRow{number, row}))
          continue;
        Event& event = history.emplace_back(index.events[i]);
        if (as_is) continue;
        event.amount = shown_amount(all.segment(number), row, view.asset);
        if (!view.times) event.time = kNoTime;
      }
      const auto added = history.begin() + earlier;
      if (added == history.end()) return;
      const auto overlap =
          std::ranges::upper_bound(history.begin(), added, added->time, {}, &Event::time);
      std::ranges::inplace_merge(overlap, added, history.end(), {}, &Event::time);
    });
    // Keys are in the order that the accounts' numbers would have in a ledger read at once.
    const auto by_content = [&](const Event& a, const Event& b) {
      if (content_of(a) != content_of(b)) return content_of(a) < content_of(b);
      return a.other != b.other && all.key(a.other) < all.key(b.other);
    };
    for (auto tie = history.begin(), after = tie; tie != history.end(); tie = after) {
      while (after != history.end() && after->time == tie->time) ++after;
      if (!std::is_sorted(tie, after, by_content)) std::sort(tie, after, by_content);
    }
    return history;
  }

  const std::vector<AccountId>& baiters(AccountId account) {
    return memos->baiters.get(account, [&] {
      std::vector<AccountId> others;
      for (const LedgerRow row : poisoned_rows(account)) {
        const Segment& segment = all.segment(row.segment);
        others.push_back(segment.from[row.row] == account ? segment.to[row.row]
                                                          : segment.from[row.row]);
      }
      sort_keys(others);
      return others;
    });
  }

  size_t count_parties(AccountId account) {
    size_t count = 0;
    std::vector<std::span<const Neighbour>> earlier;
    all.each_slot(account, [&](uint32_t number, const SegmentIndex& index, size_t slot) {
      const std::span<const Neighbour> list = index.neighbours_in(slot);
      count += earlier.empty() ? list.size() : count_newcomers(account, number, list, earlier);
      earlier.push_back(list);
    });
    if (all.poisonings(account).empty()) return count;
    each_run(std::span(baiters(account)), std::equal_to(), [&](std::span<const AccountId> rows) {
      count -= all.transfers_between(rows.front(), account) == rows.size();
    });
    return count;
  }

  // Where each account's neighbours end among those of all.
  const std::vector<uint64_t>& link_ends(const Graph& graph) {
    std::call_once(counted_, [&] {
      link_ends_.reserve(graph.account_count());
      uint64_t total = 0;
      for (AccountId account = 0; account < graph.account_count(); ++account) {
        link_ends_.push_back(total += graph.neighbours(account).size());
      }
    });
    return link_ends_;
  }

  const LedgerIndex all;
  const GraphView view;
  std::vector<uint64_t> joined;
  std::unique_ptr<Memos> memos;

 private:
  void take_over(Joiner& earlier) {
    size_t shared = 0;
    while (shared < std::min(all.size(), earlier.all.size()) &&
           &all.index(shared) == &earlier.all.index(shared)) {
      ++shared;
    }
    if (shared == 0 || earlier.view != view ||
        all.account_count() > earlier.memos->parties.size()) {
      return;
    }
    memos = std::move(earlier.memos);
    for (const LedgerIndex* side : {&all, &earlier.all}) {
      for (size_t number = shared; number < side->size(); ++number) {
        each_account_of(side->index(number), [&](AccountId account) { memos->forget(account); });
      }
    }
    memos->newcomers.resize(shared);
    memos->trim();
  }

  uint32_t count_newcomers(AccountId account, uint32_t number, std::span<const Neighbour> list,
                           std::span<const std::span<const Neighbour>> earlier) {
    const auto count = [&] {
      return std::ranges::count_if(list, [&](const Neighbour& party) {
        return std::ranges::none_of(earlier, [&](std::span<const Neighbour> known) {
          return std::ranges::binary_search(known, party.account, {}, &Neighbour::account);
        });
      });
    };
    constexpr size_t kWorthKeeping = 4;
    if (list.size() < kWorthKeeping) return count();
    absl::flat_hash_map<AccountId, uint32_t>& kept = memos->newcomers[number];
    {
      const std::scoped_lock lock(memos->mutex);
      if (const auto found = kept.find(account); found != kept.end()) return found->second;
    }
    const uint32_t counted = count();
    const std::scoped_lock lock(memos->mutex);
    return kept[account] = counted;
  }

  std::vector<LedgerRow> poisoned_rows(AccountId account) const {
    std::vector<LedgerRow> rows;
    for (const Poisoning& poisoning : all.poisonings(account)) {
      if (rows.empty() || rows.back() != poisoning.row) rows.push_back(poisoning.row);
    }
    return rows;
  }

  std::once_flag counted_;
  std::vector<uint64_t> link_ends_;
};

Graph::Graph(const Ledger& ledger, const GraphView& view)
    : Graph(std::make_shared<Joiner>(ledger, view, nullptr)) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is plundered, and must not be used again.
Graph::Graph(const Ledger& ledger, const GraphView& view, Graph earlier)
    : Graph(std::make_shared<Joiner>(
          ledger, view, earlier.joiner_.use_count() == 1 ? earlier.joiner_.get() : nullptr)) {}

Graph::Graph(std::shared_ptr<Joiner> joiner)
    : joiner_(std::move(joiner)), account_count_(joiner_->all.account_count()) {
  if (joiner_->all.size() == 0) return;
  const SegmentIndex& first = joiner_->all.index(0);
  joined_ = joiner_->joined.empty() ? nullptr : joiner_->joined.data();
  flat_events_ = joiner_->shows_as_is(first);
  degrees_ = first.degrees.data();
  event_starts_ = first.event_starts.data();
  events_ = first.events.data();
  neighbour_starts_ = first.neighbour_starts.data();
  neighbours_ = first.neighbours.data();
}

const Degree& Graph::joined_degree(AccountId account) const {
  return joiner_->memos->degrees.get(account, [&] { return joiner_->join_degree(account); });
}

std::span<const Event> Graph::joined_history(AccountId account) const {
  return joiner_->memos->histories.get(account, [&] { return joiner_->join_history(account); });
}

std::span<const Neighbour> Graph::joined_neighbours(AccountId account) const {
  return joiner_->memos->neighbours.get(account, [&] { return joiner_->join_neighbours(account); });
}

size_t Graph::joined_party_count(AccountId account) const {
  const std::atomic_ref<uint32_t> place(joiner_->memos->parties[account]);
  uint32_t known = place.load(std::memory_order_relaxed);
  if (known == 0)
    place.store(known = joiner_->count_parties(account) + 1, std::memory_order_relaxed);
  return known - 1;
}

uint32_t Graph::transfers_between(AccountId first, AccountId second) const {
  const uint32_t all = joiner_->all.transfers_between(first, second);
  if (all == 0 || is_flat(first)) return all;
  return all - std::ranges::equal_range(joiner_->baiters(first), second).size();
}

size_t Graph::link_end_count() const {
  return account_count_ == 0 ? 0 : joiner_->link_ends(*this).back();
}

std::pair<AccountId, AccountId> Graph::link_end(size_t position) const {
  const std::vector<uint64_t>& ends = joiner_->link_ends(*this);
  const AccountId account = std::ranges::upper_bound(ends, position) - ends.begin();
  return {account, neighbours(account).last(ends[account] - position).front().account};
}

bool Graph::linked(AccountId first, AccountId second) const {
  return std::ranges::binary_search(neighbours(first), second, {}, &Neighbour::account);
}

std::vector<LedgerRow> Graph::rows(AccountId account) const { return joiner_->all.rows(account); }

std::optional<Poisoning> Graph::poisoning(LedgerRow row) const {
  if (joined_ == nullptr) return std::nullopt;
  const AccountId sender = joiner_->all.segment(row.segment).from[row.row];
  if (is_flat(sender)) return std::nullopt;
  const std::vector<Poisoning> found = joiner_->all.poisonings(sender, row);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Poisoning> Graph::poisonings(AccountId account) const {
  return is_flat(account) ? std::vector<Poisoning>() : joiner_->all.poisonings(account);
}

PoisoningCounts Graph::poisoning_counts(AccountId account) const {
  PoisoningCounts counts{};
  for (const Poisoning& poisoning : poisonings(account)) {
    ++(poisoning.target == account ? counts.as_target : counts.as_poisoner);
  }
  return counts;
}

}  // namespace chainsift
