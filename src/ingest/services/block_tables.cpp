#include "ingest/services/block_tables.h"

#include <absl/strings/str_cat.h>

namespace chainsift {
namespace {

// Of the first of these keys that has a value.
std::string_view first_text(const Node* object, std::initializer_list<std::string_view> keys) {
  if (object == nullptr) return "";
  for (const std::string_view key : keys) {
    if (const std::string_view text = object->text_of(key); !text.empty()) return text;
  }
  return "";
}

}  // namespace

BlockTables::BlockTables() {
  tables_[kTransactions].keys = {"blockNumber", "timestamp", "hash",  "transactionIndex",
                                 "from",        "to",        "value", "nonce",
                                 "input"};
  tables_[kReceipts].keys = {"transactionHash", "status", "contractAddress", "cumulativeGasUsed"};
  tables_[kLogs].keys = {"blockNumber", "timestamp", "transactionHash", "logIndex", "address",
                         "topics",      "data"};
  tables_[kTraceRows].keys = {
      "blockNumber",  "timestamp",       "transactionHash", "transactionPosition", "traceAddress",
      "type",         "action.callType", "action.from",     "action.to",           "result.address",
      "action.value", "error",           "action"};
}

std::string_view BlockTables::joined(const Node* list) {
  if (list == nullptr || list->span == 1) return "";
  std::string& text = made_.emplace_back();
  for (const Node& item : *list) absl::StrAppend(&text, text.empty() ? "" : ",", item.text);
  return text;
}

void BlockTables::add_transactions(const Node& block) {
  const std::string_view number = block.text_of("number");
  const std::string_view time = block.text_of("timestamp");
  for (const Node& one : *block.find("transactions")) {
    tables_[kTransactions].add({number, time, one.text_of("hash"), one.text_of("transactionIndex"),
                                one.text_of("from"), one.text_of("to"), one.text_of("value"), "",
                                ""});
  }
}

void BlockTables::add_receipt(const Node& block, const Node& receipt) {
  const std::string_view hash = receipt.text_of("transactionHash");
  tables_[kReceipts].add({hash, receipt.text_of("status"), receipt.text_of("contractAddress"), ""});
  const Node* logs = receipt.find("logs");
  if (logs == nullptr) return;
  for (const Node& log : *logs) {
    tables_[kLogs].add({block.text_of("number"), block.text_of("timestamp"), hash,
                        log.text_of("logIndex"), log.text_of("address"), joined(log.find("topics")),
                        log.text_of("data")});
  }
}

void BlockTables::add_trace(const Node& block, const Node& trace) {
  const Node* action = trace.find("action");
  tables_[kTraceRows].add(
      {block.text_of("number"), block.text_of("timestamp"), trace.text_of("transactionHash"),
       trace.text_of("transactionPosition"), joined(trace.find("traceAddress")),
       trace.text_of("type"), first_text(action, {"callType"}),
       first_text(action, {"from", "address"}),
       first_text(action, {"to", "refundAddress", "author"}),
       first_text(trace.find("result"), {"address"}), first_text(action, {"value", "balance"}),
       trace.text_of("error").empty() ? "" : "true", ""});
}

void BlockTables::add_calls(const Node& block, const Node& transaction, const Node& root) {
  add_call(block, transaction, root, "");
}

void BlockTables::add_call(const Node& block, const Node& transaction, const Node& call,
                           std::string_view path) {
  const std::string_view value = call.text_of("value");
  tables_[kTraceRows].add({block.text_of("number"), block.text_of("timestamp"),
                           transaction.text_of("hash"), transaction.text_of("transactionIndex"),
                           path, call.text_of("type"), "", call.text_of("from"), call.text_of("to"),
                           "", value.empty() ? "0x0" : value,
                           call.text_of("error").empty() ? "" : "true", ""});
  const Node* calls = call.find("calls");
  if (calls == nullptr) return;
  size_t place = 0;
  for (const Node& inner : *calls) {
    add_call(block, transaction, inner,
             made_.emplace_back(absl::StrCat(path, path.empty() ? "" : ",", place++)));
  }
}

}  // namespace chainsift
