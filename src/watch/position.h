#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ledger/transfer.h"

namespace chainsift {

// How many blocks a reorganisation can take back.
constexpr size_t kUndoBlocks = 256;

struct SeenBlock {
  Block number;
  std::string hash;
};

// Where a watch stands. It is kept in the store's memo, and so changes with the rows or not at all.
struct Position {
  Block first_block = kNoBlock;  // Where this store was first watched from.
  // The last blocks that were taken in, and the one before them, oldest first.
  std::deque<SeenBlock> recent;
  Time time = kNoTime;               // Of the last block.
  uint64_t alert_bytes = 0;          // How much of the file of alerts counts.
  std::vector<std::string> waiting;  // Accounts that are due to be rescored.
  std::deque<uint64_t> vouched;      // See find_late_accounts.

  std::optional<Block> last_block() const {
    return recent.empty() ? std::nullopt : std::optional(recent.back().number);
  }

  // A memo with no word of a watch gives the position before any.
  static Position in(const std::string& memo);
  // Keeps what other writers have in the memo.
  std::string written_into(const std::string& memo) const;
};

}  // namespace chainsift
