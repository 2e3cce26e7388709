#pragma once

#include <deque>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/services/endpoint.h"
#include "ingest/services/token_scales.h"

namespace chainsift {

// Records of one kind from a service, under the keys that a saved reply has. So the table of
// formats reads them, by the rules of files. Fields that only some chains or servers add are left
// behind, and cannot make them pass for another format.
struct ReplyTable {
  std::vector<std::string> keys;
  std::vector<std::string_view> cells;  // Row after row. Their texts must outlive the table.

  void add(std::initializer_list<std::string_view> row) { cells.insert(cells.end(), row); }
};

using SkippedRows = std::map<std::string, uint64_t>;

// Is told of the tokens whose decimals are wanted, and settles them.
using SettleTokens = std::function<void(const std::vector<std::string>& contracts)>;

// The tables' transfers, less those that failed or are repeated, which are counted.
Draft read_replies(std::span<const ReplyTable> tables, const Endpoint& from, TokenScales& scales,
                   const SettleTokens& settle, SkippedRows& skipped);

}  // namespace chainsift
