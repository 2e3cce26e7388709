#include "ledger/graph.h"

#include <atomic>

#include "base/buffer.h"
#include "ledger/ledger.h"
#include "ledger/ledger_index.h"

namespace chainsift {
namespace {

// A list for each account, made by the first thread that asks for it.
template <class T>
class Memo {
 public:
  explicit Memo(size_t accounts) : entries_(accounts, Use::kSparse) {}
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  ~Memo() {
    for (const Entry* entry = latest_; entry != nullptr;)
      delete std::exchange(entry, entry->before);
  }

  template <class Make>
  const T& get(AccountId account, Make make) {
    const std::atomic_ref<Entry*> place(entries_[account]);
    Entry* found = place.load(std::memory_order_acquire);
    if (found != nullptr) return found->value;
    auto made = std::make_unique<Entry>(Entry{make()});
    if (!place.compare_exchange_strong(found, made.get())) return found->value;
    made->before = latest_.exchange(made.get());
    return made.release()->value;
  }

 private:
  struct Entry {
    T value;
    const Entry* before = nullptr;
  };

  Buffer<Entry*> entries_;
  std::atomic<const Entry*> latest_ = nullptr;
};

}  // namespace

class Graph::Joiner {
 public:
  Joiner(const Ledger& ledger, const GraphView& shown)
      : all(ledger.segments(), shown.asset),
        view(shown),
        degrees(all.account_count()),
        histories(all.account_count()),
        neighbours(all.account_count()) {
    const auto join = [&](AccountId account) {
      if (joined.empty()) joined.resize(all.account_count() / 64 + 1);
      joined[account / 64] |= uint64_t{1} << account % 64;
    };
    for (size_t number = 0; number < all.size(); ++number) {
      const SegmentIndex& index = all.index(number);
      for (const Mark& mark : index.marks) join(mark.account);
      if (number == 0) continue;
      for (size_t slot = 0; slot < index.degrees.size(); ++slot) join(index.account_in(slot));
    }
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
  Memo<Degree> degrees;
  Memo<std::vector<Event>> histories;
  Memo<std::vector<Neighbour>> neighbours;

 private:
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
    : joiner_(std::make_shared<Joiner>(ledger, view)), account_count_(ledger.account_count()) {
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
  return joiner_->degrees.get(account, [&] { return joiner_->join_degree(account); });
}

std::span<const Event> Graph::joined_history(AccountId account) const {
  return joiner_->histories.get(account, [&] { return joiner_->join_history(account); });
}

std::span<const Neighbour> Graph::joined_neighbours(AccountId account) const {
  return joiner_->neighbours.get(account, [&] { return joiner_->join_neighbours(account); });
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
