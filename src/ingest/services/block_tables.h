#pragma once

#include <array>

#include "ingest/files/tree.h"
#include "ingest/services/reply_tables.h"

namespace chainsift {

// A node's replies about some blocks, as tables. The replies must outlive it.
class BlockTables {
 public:
  BlockTables();

  void add_transactions(const Node& block);
  void add_receipt(const Node& block, const Node& receipt);
  // An item of trace_block.
  void add_trace(const Node& block, const Node& trace);
  // A transaction's tree from callTracer, which becomes the rows that trace_block would give.
  void add_calls(const Node& block, const Node& transaction, const Node& root);

  std::span<const ReplyTable> tables() const { return tables_; }

 private:
  enum Kind : uint8_t { kTransactions, kReceipts, kLogs, kTraceRows };

  void add_call(const Node& block, const Node& transaction, const Node& call,
                std::string_view path);
  std::string_view joined(const Node* list);

  std::array<ReplyTable, 4> tables_;
  TextStore made_;
};

}  // namespace chainsift
