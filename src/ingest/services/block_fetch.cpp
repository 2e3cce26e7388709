#include "ingest/services/block_fetch.h"

#include <absl/strings/str_split.h>

#include "base/progress.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/services/fetched_store.h"
#include "ingest/services/late_accounts.h"
#include "ingest/services/recent_blocks.h"

namespace chainsift {
namespace {

using Span = BlockSpans::Span;

// About as much work as a kill may lose.
constexpr Seconds kStepTime{2};
constexpr size_t kFirstStepBlocks = 8;
constexpr size_t kMostStepBlocks = 100'000;

BlockSpans spans_in(const nlohmann::json& memo, const char* key) {
  return {memo.value(key, std::vector<Span>())};
}

void add_span(nlohmann::json& memo, const char* key, Span span) {
  BlockSpans spans = spans_in(memo, key);
  spans.add(span);
  memo[key] = spans.spans;
}

void add_range(BlockRange& range, FetchedStore& store, const RowTest& in_doubt = nullptr) {
  nlohmann::json& memo = store.progress();
  Block unbroken_from = range.headers.front().number;
  for (const auto& [first, last] : spans_in(memo, "blocks").spans) {
    if (first < unbroken_from && last + 1 >= unbroken_from) unbroken_from = first;
  }
  auto vouched = memo.value("vouched", std::deque<uint64_t>());
  const std::vector<std::string> late =
      find_late_accounts(store.ledger(), range.nonces, unbroken_from, vouched);
  store.add(std::move(range.drafts), in_doubt);
  store.record(late_records(store.ledger(), late));
  drop_needless_vouchers(store.ledger(), vouched);
  memo["vouched"] = vouched;
  for (const auto& [reason, rows] : range.skipped) store.skipped()[reason] += rows;
}

void replace_undone(RecentBlocks& recent, Block last_final, ChainNode& node, FetchedStore& store) {
  for (const RecentBlocks::Run& run : recent.check(node, last_final)) {
    const Span span(std::get<0>(run), std::get<1>(run));
    BlockRange range = node.blocks(span.first, span.second, store.scales());
    add_range(range, store, [&](const Segment& segment, size_t row) {
      return segment.block[row] >= span.first && segment.block[row] <= span.second;
    });
    recent.forget(run);
    recent.add(range.headers, last_final);
    recent.save(store.progress());
    store.commit();
  }
}

Span reachable(Span span, bool take_recent, Block last_final, Block latest) {
  const Block limit = take_recent ? latest : last_final;
  const std::string why =
      take_recent || span.first > latest
          ? fmt::format("the node's latest block is {}", latest)
          : fmt::format("the last final block is {}, and --recent takes later ones too",
                        last_final);
  if (span.first > limit) fail("there is nothing to fetch: {}", why);
  if (span.second > limit) note(fmt::format("Stopping at block {}: {}.", limit, why));
  return {span.first, std::min(span.second, limit)};
}

}  // namespace

Span parse_block_span(std::string_view text) {
  const std::vector<std::string_view> ends = absl::StrSplit(text, ':');
  if (ends.size() == 2) {
    const auto first = parse_count(ends[0]);
    const auto last = ends[1].empty() ? kNoBlock - 1 : parse_count(ends[1]);
    if (first && last && *first <= *last && *last != kNoBlock) return {*first, *last};
  }
  fail<UsageError>(
      "--blocks takes the first and the last block, as in 100:200, or 100: for all from there");
}

// The memo has "blocks", and those of them that came with their internal transfers in "traced".
BlockFetchReport fetch_blocks(Span span, bool take_recent, ChainNode& node, FetchedStore& store) {
  store.set_chain(node.chain());
  const Block last_final = node.head(BlockTag::kFinalized).number;
  nlohmann::json& memo = store.progress();
  RecentBlocks recent(memo);
  replace_undone(recent, last_final, node, store);
  if (!store.ledger().subjects().empty()) {
    note(
        "This store is of particular addresses, so the blocks' other accounts count as fragments "
        "and are never flagged. To score them, fetch the blocks into a store of their own.");
  }
  span = reachable(span, take_recent, last_final, node.head(BlockTag::kLatest).number);
  const bool traced = span.second > 0 && node.has_traces(span.first);
  const std::vector<Span> gaps = spans_in(memo, traced ? "traced" : "blocks").lacking(span);

  BlockFetchReport report{span};
  for (const auto& [first, last] : gaps) report.blocks += last - first + 1;
  Progress progress("Fetching blocks", report.blocks);
  size_t step = kFirstStepBlocks;
  for (auto [next, end] : gaps) {
    while (next <= end) {
      const auto started = std::chrono::steady_clock::now();
      const auto last = static_cast<Block>(std::min<size_t>(next + step - 1, end));
      BlockRange range = node.blocks(next, last, store.scales());
      const double pace = kStepTime / (std::chrono::steady_clock::now() - started);
      add_range(range, store);
      if (next <= last_final) {
        add_span(memo, "blocks", {next, std::min(last, last_final)});
        if (traced) add_span(memo, "traced", {next, std::min(last, last_final)});
      }
      recent.add(range.headers, last_final);
      recent.save(memo);
      store.commit();
      progress.advance(range.headers.size());
      step = std::clamp<size_t>(range.headers.size() * std::min(pace, 4.0), 1, kMostStepBlocks);
      next = last + 1;
    }
  }
  return report;
}

}  // namespace chainsift
