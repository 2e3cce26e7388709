#include "ingest/services/account_history.h"

#include <algorithm>

#include "base/text.h"
#include "ingest/cells.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

// Etherscan's rows and Blockscout's, as tables.
class ListTables {
 public:
  ListTables(const Endpoint& endpoint, TokenScales& scales) : endpoint_(endpoint), scales_(scales) {
    const std::array<std::vector<std::string>, 3> own = {
        {{"transactionIndex", "isError", "txreceipt_status"},
         {"traceId", "index", "type", "callType", "isError"},
         {"logIndex", "tokenSymbol", "tokenDecimal", "tokenID"}}};
    for (size_t kind = 0; kind < own.size(); ++kind) {
      std::vector<std::string>& keys = tables_[kind].keys;
      keys = {"blockNumber", "timeStamp", "hash", "from", "to", "value", "contractAddress"};
      keys.insert(keys.end(), own[kind].begin(), own[kind].end());
    }
  }

  void add(TransferKind kind, const Node& row) {
    ReplyTable& table = tables_[static_cast<size_t>(kind)];
    for (const std::string& key : table.keys) table.cells.push_back(cell(row, key));
  }

  std::span<const ReplyTable> tables() const { return tables_; }

 private:
  std::string_view cell(const Node& row, std::string_view key) {
    const std::string_view text = row.text_of(key);
    if (key == "hash" && text.empty()) return row.text_of("transactionHash");
    if (key == "tokenID" && row.find("tokenIDs") != nullptr) return "several";
    if (key == "tokenSymbol" && endpoint_.is_revealed_by(text)) return "";
    if (key != "tokenDecimal" || !row.text_of("tokenID").empty()) return text;
    if (row.find("tokenIDs") != nullptr) return "";
    const auto offered = is_null(text) ? std::nullopt : parse_count(text);
    const auto decimals =
        scales_.settle(canonical_address(row.text_of("contractAddress")),
                       offered <= UINT8_MAX ? offered : std::nullopt, cell(row, "tokenSymbol"));
    return decimals ? made_.emplace_back(std::to_string(*decimals)) : std::string_view();
  }

  const Endpoint& endpoint_;
  TokenScales& scales_;
  std::array<ReplyTable, 3> tables_;  // By TransferKind.
  TextStore made_;
};

}  // namespace

AccountHistory::AccountHistory(Explorer& explorer, const std::string& address, Block first,
                               Recency recency)
    : explorer_(explorer),
      address_(address),
      recency_(recency),
      lists_{{{TransferKind::kTransaction, first},
              {TransferKind::kInternal, first},
              {TransferKind::kToken, first}}},
      next_block_(first) {}

Block AccountHistory::frontier() const {
  return std::ranges::min_element(lists_, {}, &List::next)->next;
}

bool AccountHistory::finished() const { return frontier() == kNoBlock; }

void AccountHistory::advance() {
  List& list = *std::ranges::min_element(lists_, {}, &List::next);
  const PageRequest request{
      list.kind, address_, list.next,
      static_cast<Block>(std::min<uint64_t>(list.next + list.span - 1, list.last)),
      explorer_.page_rows()};
  std::optional<ExplorerPage> page = explorer_.page(request);
  if (!page) {
    list.span = (request.last - request.first) / 8 + 1;
    return;
  }
  // The newest blocks are never indexed yet, so a query up to the tip always says that.
  const std::optional<Block> last_final =
      page->unindexed ? explorer_.block_before(recency_.final_until) : std::nullopt;
  if (last_final && *last_final < request.last) {
    list.last = *last_final;
  } else if (!page->may_be_full) {
    list.next = request.last + 1;
    list.span = std::min<uint64_t>(4 * list.span, kNoBlock);
  } else if (page->rows.front().block == page->rows.back().block) {
    read_crowded_block(request, *page, list);
  } else {
    // The last block may go on in the next page, which starts with it.
    list.next = page->rows.back().block;
    std::erase_if(page->rows, [&](const ExplorerRow& row) { return row.block == list.next; });
  }
  if (list.last >= request.last) {
    if (page->unindexed) mark_gap(request.first, "the explorer has not indexed all of its blocks");
    keep(std::move(page->rows), list);
  }
  if (list.next > list.last) list.next = kNoBlock;
}

void AccountHistory::read_crowded_block(PageRequest request, ExplorerPage& page, List& list) {
  const Block block = page.rows.front().block;
  request.size = page.rows.size();
  list.next = block + 1;
  while (++request.number * request.size <= Explorer::kWindowRows) {
    const ExplorerPage more = *explorer_.page(request);
    page.unindexed |= more.unindexed;
    const bool is_last = more.rows.size() < request.size;
    for (const ExplorerRow& row : more.rows) {
      if (row.block > block && !is_last) return;
      page.rows.push_back(row);
    }
    if (!is_last) continue;
    list.next = request.last + 1;
    return;
  }
  mark_gap(block, fmt::format("block {} has more of its rows than the {} that an explorer gives",
                              block, with_commas(Explorer::kWindowRows)));
}

void AccountHistory::keep(std::vector<ExplorerRow> rows, List& list) {
  for (ExplorerRow& row : rows) {
    if (row.time > recency_.final_until && row.block >= recency_.take_before) {
      ++recent_;
      list.next = kNoBlock;
      continue;
    }
    list.rows.push_back(std::move(row));
    ++received_;
  }
}

void AccountHistory::mark_gap(Block block, std::string why) {
  first_gap_ = std::min(first_gap_, block);
  gap_ = std::move(why);
}

size_t AccountHistory::rows_ready() const {
  size_t count = 0;
  for (const List& list : lists_) {
    count += std::ranges::lower_bound(list.rows, frontier(), {}, &ExplorerRow::block) -
             list.rows.begin();
  }
  return count;
}

Draft AccountHistory::take(TokenScales& scales, SkippedRows& skipped) {
  ListTables tables(explorer_.endpoint(), scales);
  std::vector<ExplorerRow> taken;
  for (List& list : lists_) {
    for (; !list.rows.empty() && list.rows.front().block < frontier(); list.rows.pop_front()) {
      const ExplorerRow& row = taken.emplace_back(std::move(list.rows.front()));
      tables.add(list.kind, *row.fields);
      if (row.block >= first_gap_ || row.time > recency_.final_until) continue;
      next_block_ = std::max(next_block_, row.block + 1);
      ++settled_;
    }
  }
  // The rows have brought all the decimals that there are.
  return read_replies(tables.tables(), explorer_.endpoint(), scales, [](const auto&) {}, skipped);
}

}  // namespace chainsift
