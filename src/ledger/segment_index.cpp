#include "ledger/segment_index.h"

#include <numeric>

#include "base/buffer.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/sort.h"
#include "ledger/likeness.h"

namespace chainsift {
namespace {

GraphView view_for(const Segment& segment, std::optional<AssetId> asked) {
  GraphView view{.times = std::ranges::any_of(segment.time, [](Time t) { return t != kNoTime; })};
  std::vector<uint32_t> uses;
  for (size_t row = 0; row < segment.size(); ++row) {
    if (std::isnan(segment.amount[row])) continue;
    const AssetId asset = segment.asset[row];
    if (asset == asked) return {asked, view.times};
    if (asset >= uses.size()) uses.resize(asset + 1);
    ++uses[asset];
  }
  if (!uses.empty()) view.asset = std::ranges::max_element(uses) - uses.begin();
  return view;
}

std::vector<AccountId> known_accounts(const Segment& segment) {
  std::vector<AccountId> known;
  if (segment.first_account == 0) return known;
  for (const Column<AccountId>* ends : {&segment.from, &segment.to}) {
    std::ranges::copy_if(*ends, std::back_inserter(known),
                         [&](AccountId account) { return account < segment.first_account; });
  }
  sort_keys(known);
  return {known.begin(), std::ranges::unique(known).begin()};
}

Column<uint64_t> sorted_looks(const Segment& segment) {
  const Buffer<uint64_t> looks(segment.account_keys.size());
  parallel_for(looks.size(), 1 << 14, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const AccountId account = segment.first_account + i;
      looks[i] = uint64_t{look_of(segment.address(account))} << 32 | account;
    }
  });
  sort_keys(looks);
  return looks.column();
}

// Events are first dealt into buckets of neighbouring slots, straight into their final array. A
// bucket then fits in the cache, and is put in order there.
class Indexer {
 public:
  Indexer(const Segment& segment, SegmentIndex& index)
      : segment_(segment),
        index_(index),
        slots_(index.known.size() + segment.account_keys.size()),
        shift_(std::clamp(static_cast<int>(std::bit_width(slots_)) - 10, 6, 16)),
        buckets_(piece_count(slots_, size_t{1} << shift_)),
        degrees_(slots_),
        event_starts_(slots_ + 1),
        events_(2 * segment.size()),
        rows_(2 * segment.size()),
        neighbour_starts_(slots_ + 1) {
    index.degrees = degrees_.column();
    index.event_starts = event_starts_.column();
    index.events = events_.column();
    index.event_rows = rows_.column();
    index.neighbour_starts = neighbour_starts_.column();
  }

  void run() {
    Progress progress("Building the graph", 3 * segment_.size());
    deal();
    progress.advance(segment_.size());
    // One task more, so that it runs beside the buckets.
    parallel_for(buckets_ + 1, 1, [&](size_t task, size_t) {
      if (task == 0) {
        index_.looks = sorted_looks(segment_);
        return;
      }
      order(task - 1);
      progress.advance(bucket_starts_[task] - bucket_starts_[task - 1]);
    });
    places_ = {};
    std::partial_sum(neighbour_starts_.begin(), neighbour_starts_.end(), neighbour_starts_.begin());
    const Buffer<Neighbour> neighbours(neighbour_starts_.back());
    index_.neighbours = neighbours.column();
    parallel_for(buckets_, 1, [&](size_t bucket, size_t) { list_neighbours(bucket, neighbours); });
  }

 private:
  size_t slot_of(AccountId account) const {
    return index_.first_account == 0 ? account : *index_.slot_of(account);
  }
  size_t end_slot(size_t bucket) const { return std::min(slots_, (bucket + 1) << shift_); }

  void deal() {
    const size_t grain = std::max<size_t>(piece_count(segment_.size(), 16), 1 << 14);
    std::vector next(piece_count(segment_.size(), grain), std::vector<uint32_t>(buckets_));
    parallel_for(segment_.size(), grain, [&](size_t begin, size_t end) {
      uint32_t* const counts = next[begin / grain].data();
      for (size_t row = begin; row < end; ++row) {
        ++counts[slot_of(segment_.from[row]) >> shift_];
        ++counts[slot_of(segment_.to[row]) >> shift_];
      }
    });
    uint32_t total = 0;
    for (size_t bucket = 0; bucket < buckets_; ++bucket) {
      for (std::vector<uint32_t>& piece : next) total += std::exchange(piece[bucket], total);
      bucket_starts_.push_back(total);
    }
    places_ = Buffer<uint16_t>(total);
    parallel_for(segment_.size(), grain, [&](size_t begin, size_t end) {
      uint32_t* const positions = next[begin / grain].data();
      for (size_t row = begin; row < end; ++row) {
        const double amount = shown_amount(segment_, row, index_.view.asset);
        const auto put = [&](AccountId account, AccountId other, bool sent) {
          const size_t slot = slot_of(account);
          const size_t at = positions[slot >> shift_]++;
          events_[at] = {amount, segment_.time[row], other, sent};
          rows_[at] = row;
          places_[at] = slot & ((1U << shift_) - 1);
        };
        put(segment_.to[row], segment_.from[row], false);
        put(segment_.from[row], segment_.to[row], true);
      }
    });
  }

  void order(size_t bucket) {
    const size_t first = bucket_starts_[bucket];
    const size_t size = bucket_starts_[bucket + 1] - first;
    const size_t first_slot = bucket << shift_;
    const std::vector<Event> events(&events_[first], &events_[first] + size);
    const std::vector<uint32_t> rows(&rows_[first], &rows_[first] + size);
    const std::span<const uint16_t> places = places_.subspan(first, size);

    std::vector<uint32_t> starts(end_slot(bucket) - first_slot + 2);
    for (const uint16_t place : places) ++starts[place + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<uint64_t> keys(size);  // A time, and then a position in the bucket.
    for (size_t i = 0; i < size; ++i) {
      keys[starts[places[i] + 1]++] = uint64_t{events[i].time} << 32 | i;
    }

    const auto by_content = [&](uint32_t a, uint32_t b) {
      return std::tuple(content_of(events[a]), AccountId{events[a].other}, a) <
             std::tuple(content_of(events[b]), AccountId{events[b].other}, b);
    };
    std::vector<uint32_t> others;
    for (size_t slot = first_slot; slot < end_slot(bucket); ++slot) {
      const size_t begin = starts[slot - first_slot];
      const size_t end = starts[slot - first_slot + 1];
      sort_keys(std::span(keys).subspan(begin, end - begin));
      for (size_t tie = begin, after = begin; tie < end; tie = after) {
        while (after < end && keys[after] >> 32 == keys[tie] >> 32) ++after;
        if (after - tie > 1) std::sort(keys.begin() + tie, keys.begin() + after, by_content);
      }
      for (size_t i = begin; i < end; ++i) {
        events_[first + i] = events[static_cast<uint32_t>(keys[i])];
        rows_[first + i] = rows[static_cast<uint32_t>(keys[i])];
      }
      event_starts_[slot + 1] = first + end;
      count(slot, events_.subspan(first + begin, end - begin), others);
    }
  }

  // Each counterparty and direction as one number, in order.
  void sort_others(size_t slot, std::span<const Event> history,
                   std::vector<uint32_t>& others) const {
    const AccountId account = index_.account_in(slot);
    others.clear();
    for (const Event& event : history) {
      if (event.other != account) others.push_back(uint32_t{event.other} << 1 | event.sent);
    }
    sort_keys(others);
  }

  void count(size_t slot, std::span<const Event> history, std::vector<uint32_t>& others) {
    sort_others(slot, history, others);
    const uint32_t sent = std::ranges::count_if(history, [](const Event& e) { return e.sent; });
    const uint32_t all = history.size();
    degrees_[slot] = {all - sent, sent, static_cast<uint32_t>(all - others.size()) / 2};
    uint32_t distinct = !others.empty();
    for (size_t i = 1; i < others.size(); ++i) distinct += others[i] >> 1 != others[i - 1] >> 1;
    neighbour_starts_[slot + 1] = distinct;
  }

  // Sorting the counterparties again is cheaper than holding all the lists twice.
  void list_neighbours(size_t bucket, std::span<Neighbour> neighbours) const {
    std::vector<uint32_t> others;
    for (size_t slot = bucket << shift_; slot < end_slot(bucket); ++slot) {
      sort_others(slot, events_.subspan(event_starts_[slot], degrees_[slot].total()), others);
      size_t at = neighbour_starts_[slot];
      for (size_t i = 0; i < others.size(); ++i) {
        at += i > 0 && others[i] >> 1 != others[i - 1] >> 1;
        neighbours[at].account = others[i] >> 1;
        neighbours[at].sent += others[i] & 1;
        neighbours[at].received += ~others[i] & 1;
      }
    }
  }

  const Segment& segment_;
  SegmentIndex& index_;
  size_t slots_;
  int shift_;
  size_t buckets_;
  std::vector<uint32_t> bucket_starts_{0};
  Buffer<uint16_t> places_;  // Of each event's slot within its bucket.
  Buffer<Degree> degrees_;
  Buffer<uint32_t> event_starts_;
  Buffer<Event> events_;
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> neighbour_starts_;
};

}  // namespace

SegmentIndex index_segment(const Segment& segment, std::optional<AssetId> asset) {
  SegmentIndex index{.view = view_for(segment, asset),
                     .known = Column(known_accounts(segment)),
                     .first_account = segment.first_account};
  Indexer(segment, index).run();
  return index;
}

}  // namespace chainsift
