#pragma once

#include <array>
#include <deque>

#include "ingest/services/explorer.h"
#include "ingest/services/reply_tables.h"

namespace chainsift {

// Which of the latest rows are wanted.
struct Recency {
  Time final_until;   // Later rows may yet be undone, or joined by others that are indexed late.
  Block take_before;  // Such rows are wanted only in blocks before this one.
};

// One account's three lists, read side by side. So at any moment all that lies before some block is
// known, and one number says where to go on from.
class AccountHistory {
 public:
  AccountHistory(Explorer& explorer, const std::string& address, Block first, Recency recency);

  // Every list has been read as far as the block before this one.
  Block frontier() const;
  bool finished() const;
  // Reads on in the list that is furthest behind.
  void advance();

  size_t rows_received() const { return received_; }
  // Those in the blocks that every list has passed, which `take` gives.
  size_t rows_ready() const;
  Draft take(TokenScales& scales, SkippedRows& skipped);

  // All before this block has been taken and is final, and has this many rows from `first` on.
  Block next_block() const { return next_block_; }
  size_t rows_settled() const { return settled_; }
  // Those that were met and not wanted.
  size_t recent_rows() const { return recent_; }
  // Why rows are missing, if any are.
  const std::string& gap() const { return gap_; }

 private:
  struct List {
    TransferKind kind;
    Block next;  // kNoBlock at its end.
    Block last = Explorer::kLastBlock;
    uint64_t span = uint64_t{Explorer::kLastBlock} + 1;  // How many blocks one query covers.
    std::deque<ExplorerRow> rows;
  };

  void read_crowded_block(PageRequest request, ExplorerPage& page, List& list);
  void keep(std::vector<ExplorerRow> rows, List& list);
  void mark_gap(Block block, std::string why);

  Explorer& explorer_;
  std::string address_;
  Recency recency_;
  std::array<List, 3> lists_;
  Block next_block_;
  Block first_gap_ = kNoBlock;
  std::string gap_;
  size_t received_ = 0;
  size_t settled_ = 0;
  size_t recent_ = 0;
};

}  // namespace chainsift
