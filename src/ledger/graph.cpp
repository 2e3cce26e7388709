#include "ledger/graph.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <tuple>

#include "base/parallel.h"
#include "base/progress.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr size_t kAccountsAPiece = 4096;

// Calls visit(segment, row, account, other, sent) for both ends of every transfer. Each thread
// reads all transfers and takes the ends in its own range of accounts, so that none needs a lock.
template <class Visit>
void for_each_end(const Ledger& ledger, Visit visit) {
  const size_t accounts = ledger.account_count();
  const size_t range = piece_count(accounts, std::min(thread_count(), 16));
  parallel_for(accounts, range, [&](size_t begin, size_t end) {
    for (const Segment& segment : ledger.segments()) {
      for (size_t row = 0; row < segment.size(); ++row) {
        const AccountId from = segment.from[row];
        const AccountId to = segment.to[row];
        if (from - begin < end - begin) visit(segment, row, from, to, true);
        if (to - begin < end - begin) visit(segment, row, to, from, false);
      }
    }
  });
}

void sort_history(std::span<Event> history) {
  // Amounts are never negative, so their bits sort as they do, with NaN last.
  const auto content = [](const Event& event) {
    return std::tuple(uint64_t{event.time} << 1 | event.sent, std::bit_cast<uint64_t>(event.amount),
                      AccountId{event.other});
  };
  std::ranges::sort(history, {}, content);
}

void add_neighbours(AccountId account, std::span<const Event> history, std::vector<uint32_t>& ends,
                    std::vector<Neighbour>& neighbours) {
  ends.clear();
  for (const Event& event : history) {
    if (event.other != account) ends.push_back(uint32_t{event.other} << 1 | event.sent);
  }
  std::ranges::sort(ends);
  for (size_t i = 0; i < ends.size(); ++i) {
    if (i == 0 || ends[i] >> 1 != ends[i - 1] >> 1) neighbours.push_back({ends[i] >> 1, 0, 0});
    ++((ends[i] & 1) != 0 ? neighbours.back().sent : neighbours.back().received);
  }
}

}  // namespace

Graph::Graph(const Ledger& ledger, const GraphView& view) {
  const size_t accounts = ledger.account_count();
  Progress progress("Building the graph", 2 * accounts);
  std::vector<Degree> degrees(accounts);
  for_each_end(ledger, [&](const Segment&, size_t, AccountId account, AccountId other, bool sent) {
    ++(sent ? degrees[account].sent : degrees[account].received);
    degrees[account].to_self += sent && account == other;
  });

  // Each start begins at its history's end, and filling moves it back.
  std::vector<uint64_t> starts(accounts);
  uint64_t total = 0;
  for (size_t a = 0; a < accounts; ++a) starts[a] = total += degrees[a].total();
  const std::shared_ptr<Event[]> events = std::make_unique_for_overwrite<Event[]>(total);
  for_each_end(ledger, [&](const Segment& segment, size_t row, AccountId account, AccountId other,
                           bool sent) {
    const bool shown = segment.asset[row] == view.asset && !std::isnan(segment.amount[row]);
    events[--starts[account]] = {shown ? segment.amount[row] : NAN,
                                 view.times ? segment.time[row] : kNoTime, other, sent};
  });
  progress.advance(accounts);

  std::vector<std::vector<Neighbour>> pieces(piece_count(accounts, kAccountsAPiece));
  std::vector<uint64_t> neighbour_starts(accounts + 1);
  parallel_for(accounts, kAccountsAPiece, [&](size_t begin, size_t end) {
    std::vector<Neighbour>& found = pieces[begin / kAccountsAPiece];
    std::vector<uint32_t> ends;
    for (AccountId a = begin; a < end; ++a) {
      const std::span<Event> history(events.get() + starts[a], degrees[a].total());
      sort_history(history);
      const size_t before = found.size();
      add_neighbours(a, history, ends, found);
      neighbour_starts[a + 1] = found.size() - before;
    }
    found.shrink_to_fit();
    progress.advance(end - begin);
  });
  std::partial_sum(neighbour_starts.begin(), neighbour_starts.end(), neighbour_starts.begin());
  std::vector<Neighbour> neighbours;
  neighbours.reserve(neighbour_starts.back());
  for (std::vector<Neighbour>& piece : pieces) {
    neighbours.insert(neighbours.end(), piece.begin(), piece.end());
    piece = std::vector<Neighbour>();
  }

  degrees_ = Column(std::move(degrees));
  event_starts_ = Column(std::move(starts));
  events_ = Column<Event>({events.get(), total}, events);
  neighbour_starts_ = Column(std::move(neighbour_starts));
  neighbours_ = Column(std::move(neighbours));
}

std::pair<AccountId, AccountId> Graph::link_end(size_t position) const {
  const auto after = std::ranges::upper_bound(neighbour_starts_, position);
  return {after - neighbour_starts_.begin() - 1, neighbours_[position].account};
}

bool Graph::linked(AccountId first, AccountId second) const {
  return std::ranges::binary_search(neighbours(first), second, {}, &Neighbour::account);
}

}  // namespace chainsift
