#include "distribute/sketch.h"

#include <numeric>

#include "base/buffer.h"
#include "base/error.h"
#include "features/motifs.h"
#include "ledger/segment_index.h"

namespace chainsift::distribute {
namespace {

[[noreturn]] void refuse_size() { fail("a partition is too large. Use more `partitions`"); }

}  // namespace

Roll::Roll(const Shard& shard) {
  numbers_.reserve(shard.ledger().account_count());
  for (AccountId account = 0; account < shard.ledger().account_count(); ++account) {
    number(shard.id(account));
  }
}

AccountId Roll::number(GlobalId id) {
  const auto [found, added] = numbers_.try_emplace(id, ids_.size());
  if (added && ids_.size() == kMaxAccounts) refuse_size();
  if (added) ids_.push_back(id);
  return found->second;
}

template <class T>
void Sketch::Lists<T>::flatten(size_t accounts, Column<uint32_t>& starts, Column<T>& flat) && {
  const std::vector<T> all = std::move(items);
  if (all.size() > UINT32_MAX) refuse_size();
  const Buffer<uint32_t> places(accounts + 1);
  for (const auto& [account, size] : sizes) places[account + 1] = size;
  std::partial_sum(places.begin(), places.end(), places.begin());
  const Buffer<T> placed(all.size());
  auto next = all.begin();
  for (const auto& [account, size] : sizes) {
    next = std::ranges::copy_n(next, size, placed.begin() + places[account]).in;
  }
  starts = places.column();
  flat = placed.column();
}

Ledger Sketch::finish(size_t accounts, const GraphView& view) && {
  Segment segment;
  segment.account_keys = Buffer<uint64_t>(accounts, Use::kSparse).column();
  segment.index_slot = std::make_shared<IndexSlot>();
  SegmentIndex& index = segment.index_slot->index;
  std::call_once(segment.index_slot->filled, [&] {
    index.view = view;
    std::vector degrees(accounts, Degree{.received = kMotifTransfers + 1});
    for (const auto& [account, degree] : std::exchange(degrees_, {})) degrees[account] = degree;
    index.degrees = Column(std::move(degrees));
    std::move(events_).flatten(accounts, index.event_starts, index.events);
    std::move(neighbours_).flatten(accounts, index.neighbour_starts, index.neighbours);
  });
  Ledger ledger;
  ledger.append(std::move(segment), {});
  return ledger;
}

}  // namespace chainsift::distribute
