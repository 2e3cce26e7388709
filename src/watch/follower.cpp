#include "watch/follower.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "ingest/services/memo.h"
#include "watch/news.h"

namespace chainsift {
namespace {

// From a slow node, what has been read is stored after this long.
constexpr Seconds kLongestRead{20};

size_t rows_in(const BlockRange& range) {
  size_t rows = 0;
  for (const Draft& draft : range.drafts) rows += draft.size();
  return rows;
}

template <class T>
void move_into(std::vector<T>& all, std::vector<T>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

}  // namespace

Options FollowerSettings::options() {
  return {{"confirmations", &confirmations,
           "Take a block once this many follow it; -1 waits until it is finalised", kUnset, 1e6},
          {"from-block", &from_block,
           "Where a store's first watch starts; -1 is where the store ends, or else the present",
           kUnset, 2e9},
          {"until-block", &until_block, "Stop after this block; -1 is never", kUnset, 2e9},
          {"poll", &poll, "Seconds between looks at the node", 0.001, 3600},
          {"stride", &stride, "While catching up, score after about this many transfers", 1, 1e8}};
}

Follower::Follower(ChainNode& node, const FollowerSettings& settings, const std::string& store,
                   const Watcher& watcher, WatchMetrics& metrics)
    : node_(node),
      settings_(settings),
      watcher_(watcher),
      metrics_(metrics),
      scales_(store, watcher.ledger()),
      fetched_early_(memo_part(watcher.memo(), "fetch")) {
  const std::optional<Block> last = watcher.position().last_block();
  if (last && settings.from_block > int64_t{*last} + 1) {
    fail("this store has been watched up to block {}, and --from-block would leave a gap", *last);
  }
  if (!last) return;
  const bool too_late = settings.from_block != FollowerSettings::kUnset &&
                        std::cmp_less(settings.from_block, watcher.position().first_block);
  tell_news(fmt::format("Going on from block {}.{}", *last + 1,
                        too_late
                            ? fmt::format(" The first watch began at block {}, and --from-block "
                                          "cannot move that: give a new store.",
                                          watcher.position().first_block)
                            : ""));
}

std::optional<Block> Follower::target(const BlockHeader& latest) {
  const int64_t settled = settings_.confirmations == FollowerSettings::kUnset
                              ? node_.head(BlockTag::kFinalized).number
                              : int64_t{latest.number} - settings_.confirmations;
  if (settled < 0) return std::nullopt;
  metrics_.target_block = static_cast<double>(settled);
  const bool ends = settings_.until_block != FollowerSettings::kUnset;
  return ends ? std::min<int64_t>(settled, settings_.until_block) : settled;
}

Block Follower::first_block(Block target) const {
  if (settings_.from_block != FollowerSettings::kUnset) return settings_.from_block;
  const BlockSpans fetched = fetched_blocks(watcher_.memo());
  if (!fetched.spans.empty()) return fetched.spans.back().second + 1;
  // A few accounts' histories may have ended long ago. An import may have ended in mid-block.
  const bool of_whole_blocks = watcher_.ledger().subjects().empty();
  return of_whole_blocks ? watcher_.highest_block().value_or(target) : target;
}

void Follower::begin(Block target) {
  const Block first = first_block(target);
  if (settings_.until_block != FollowerSettings::kUnset &&
      std::cmp_greater(first, settings_.until_block)) {
    fail<ChainMismatch>("watching would start at block {}, which is after --until-block", first);
  }
  start_ = first;
  tell_news(fmt::format(
      "Watching from block {}.{}", first,
      first > target ? fmt::format(" So far, blocks are settled up to {}.", target) : ""));
  const BlockSpans fetched = fetched_blocks(watcher_.memo());
  const std::optional<Block> stored =
      fetched.spans.empty() ? watcher_.highest_block() : fetched.spans.back().second;
  if (stored && *stored + 1 < first) {
    tell_news(
        fmt::format("The store ends at block {}, so its histories will lack blocks {} to {}. "
                    "`fetch` adds them.",
                    *stored, *stored + 1, first - 1));
  }
}

void Follower::check_fetched_blocks() {
  if (fetched_early_.empty()) return;
  auto undone = fetched_early_.check(node_, node_.head(BlockTag::kFinalized).number);
  // Those that the watch has passed since are its own to take back.
  const Position& position = watcher_.position();
  std::erase_if(undone, [&](const RecentBlocks::Run& run) {
    const Block last = std::get<1>(run);
    const bool passed = position.first_block <= last && last <= position.last_block();
    if (passed) fetched_early_.forget(run);
    return passed;
  });
  if (undone.empty()) return;
  fail<ChainMismatch>(
      "the chain has left blocks that `fetch --recent` stored. Replace them with `fetch --recent "
      "--blocks {}:{}`, and watch again",
      std::get<0>(undone.front()), std::get<1>(undone.front()));
}

Block Follower::find_fork(Block latest) {
  const std::deque<SeenBlock>& recent = watcher_.position().recent;
  std::vector<Block> numbers;
  for (const SeenBlock& seen : recent) {
    if (seen.number <= latest) numbers.push_back(seen.number);
  }
  const std::vector<std::optional<BlockHeader>> headers = node_.headers(numbers);
  for (size_t i = numbers.size(); i-- > 0;) {
    if (!headers[i]) fail<Unavailable>("the node lacks block {}", numbers[i]);
    if (headers[i]->hash != recent[i].hash) continue;
    if (i + 1 == numbers.size()) fail<Unavailable>("the node's answers about its chain disagree");
    return numbers[i];
  }
  fail<ChainMismatch>(
      "the node has another block {} than the store, which is further back than watch can undo. "
      "The store is unchanged. If the node is right, start a new store",
      recent.front().number);
}

BlockRange Follower::read(Block first, Block target) {
  const auto started = std::chrono::steady_clock::now();
  const auto stride = static_cast<size_t>(settings_.stride);
  BlockRange all;
  for (size_t rows = 0; first <= target && rows < stride;) {
    const Block last = std::min<uint64_t>(target, first + blocks_at_once_ - 1);
    BlockRange more;
    try {
      more = node_.blocks(first, last, scales_);
    } catch (const Unavailable&) {
      if (all.headers.empty()) throw;
      break;
    }
    if (!all.headers.empty() && more.headers.front().parent != all.headers.back().hash) break;
    const size_t added = rows_in(more);
    rows += added;
    // A tenth of a stride at a time.
    blocks_at_once_ = std::clamp<size_t>(more.headers.size() * stride / (10 * added + 1), 1,
                                         std::min<size_t>(2 * blocks_at_once_, 1000));
    move_into(all.headers, more.headers);
    move_into(all.drafts, more.drafts);
    move_into(all.nonces, more.nonces);
    first = last + 1;
    if (std::chrono::steady_clock::now() - started > kLongestRead) break;
  }
  return all;
}

ChainChange Follower::next() {
  const Stopwatch stopwatch(metrics_.node_seconds);
  const std::deque<SeenBlock>& recent = watcher_.position().recent;
  check_fetched_blocks();
  const BlockHeader latest = node_.head(BlockTag::kLatest);
  const std::optional<Block> last = target(latest);

  if (!recent.empty() && (!last || *last <= recent.back().number)) {
    // Nothing is new, but the chain may have changed under the store, or the node fallen behind it.
    const Block shared = std::min(latest.number, recent.back().number);
    if (shared >= recent.front().number) {
      const std::optional<BlockHeader> now =
          shared == latest.number ? latest : node_.header(shared);
      if (now && now->hash != recent[shared - recent.front().number].hash) {
        return {.fork = find_fork(latest.number), .caught_up = false};
      }
    }
    if (shared < recent.back().number) {
      fail<Unavailable>("the node is at block {}, behind the store", latest.number);
    }
    return {};
  }
  if (!last) return {};
  if (recent.empty() && !start_) begin(*last);
  const Block first = recent.empty() ? *start_ : recent.back().number + 1;
  if (first > *last) return {};
  BlockRange range = read(first, *last);
  if (!recent.empty() && range.headers.front().parent != recent.back().hash) {
    return {.fork = find_fork(latest.number), .caught_up = false};
  }
  const bool caught_up = range.headers.back().number == *last;
  return {.range = std::move(range), .caught_up = caught_up};
}

}  // namespace chainsift
