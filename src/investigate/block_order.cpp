#include "investigate/block_order.h"

#include <algorithm>

#include "investigate/mixing.h"
#include "ledger/segment_index.h"

namespace chainsift {
namespace {

struct Move {
  Event event;
  Block block;
};

// In the order of the history. Twins go by block, so both of their ends agree on which is which.
std::vector<Move> moves_of(const Ledger& ledger, const Graph& graph, AssetId asset,
                           AccountId account) {
  const std::vector<Poisoning> poisonings = graph.poisonings(account);
  std::vector<Move> moves;
  for (const LedgerRow place : graph.rows(account)) {
    if (std::ranges::binary_search(poisonings, place, {}, &Poisoning::row)) continue;
    const Segment& segment = ledger.segments()[place.segment];
    const size_t row = place.row;
    const bool sent = segment.from[row] == account;
    const Event event{shown_amount(segment, row, asset), segment.time[row],
                      sent ? segment.to[row] : segment.from[row], sent};
    if (!moves_money(event, account)) continue;
    moves.push_back({event, segment.block.empty() ? kNoBlock : segment.block[row]});
  }
  std::ranges::sort(moves, [&](const Move& a, const Move& b) {
    return precedes(ledger, a.event, b.event) ||
           (!precedes(ledger, b.event, a.event) && a.block < b.block);
  });
  return moves;
}

}  // namespace

bool precedes(const Ledger& ledger, const Event& a, const Event& b) {
  if (content_of(a) != content_of(b)) return content_of(a) < content_of(b);
  return a.other != b.other && ledger.key(a.other) < ledger.key(b.other);
}

std::vector<uint32_t> block_order(const Ledger& ledger, const Graph& graph, AssetId asset,
                                  AccountId account) {
  const auto lacks_blocks = [](const Segment& segment) { return segment.block.empty(); };
  if (std::ranges::all_of(ledger.segments(), lacks_blocks)) return {};
  const std::span<const Event> history = graph.history(account);
  std::vector<uint32_t> order;
  bool tied = false;
  bool untimed = false;
  for (uint32_t i = 0; i < history.size(); ++i) {
    if (!moves_money(history[i], account)) continue;
    tied |= !order.empty() && history[order.back()].time == history[i].time;
    untimed |= !history[i].has_time();
    order.push_back(i);
  }
  if (!tied && !untimed) return {};

  const std::vector<Move> moves = moves_of(ledger, graph, asset, account);
  std::vector<Block> blocks(history.size());
  bool by_block_alone = untimed;
  for (size_t i = 0; i < order.size(); ++i) {
    const auto& [event, block] = moves.at(i);
    by_block_alone &= block != kNoBlock;
    // With no block, a receipt may have paid for any spend of its second.
    blocks[order[i]] = block == kNoBlock && !event.sent ? 0 : block;
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t i) {
    return std::pair(by_block_alone ? 0 : history[i].time, blocks[i]);
  });
  return order;
}

}  // namespace chainsift
