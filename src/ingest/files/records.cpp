#include "ingest/files/records.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

namespace chainsift {
namespace {

constexpr size_t kBatchRows = 4096;
constexpr size_t kMaxKeys = 4096;  // An object with more is a map, not a record.
constexpr uint32_t kTop = UINT32_MAX;

bool holds_objects(const Node& list) {
  return list.span > 1 && (*list.begin()).type > Node::kScalar;
}

}  // namespace

class Records::Walker : public DocumentSink {
 public:
  Walker(Records& records, uint64_t first_row) : records_(records), row_(first_row) {}

  void take(const Node& document) override { search(document, true); }

  void finish() override {
    for (const auto& pending : order_) flush(*pending);
    const std::scoped_lock lock(records_.mutex_);
    records_.any_known_ |= known_;
    records_.remarks_.other_records += remarks_.other_records;
    records_.remarks_.bare_items += remarks_.bare_items;
    records_.remarks_.null_replies += remarks_.null_replies;
    records_.remarks_.more_pages |= remarks_.more_pages;
  }

 private:
  struct Cell {
    std::string_view key;
    std::string_view text;
    uint32_t parent;
  };
  struct Pending {
    Shape* shape;
    Batch batch;
  };

  // Whether it found anything to count.
  bool search(const Node& node, bool is_item) {
    if (node.type == Node::kObject) {
      cells_.clear();
      if (emit(node, 0, 0, 0)) {
        ++row_;
        return known_ = true;
      }
    }
    bool found = node.type == Node::kObject && check_reply(node);
    for (const Node& child : node) {
      if (child.type > Node::kScalar) found |= search(child, node.type == Node::kList);
    }
    if (found || !is_item || (node.type == Node::kList && node.span == 1)) return found;
    ++row_;
    ++remarks_.other_records;
    return true;
  }

  // Services report failure inside a reply, and a saved one must not pass for an empty history.
  bool check_reply(const Node& reply) {
    const Node* result = reply.find("result");
    const Node* error = reply.find("error");
    std::optional<std::string_view> problem;
    if (error != nullptr && error->type != Node::kNull && result == nullptr &&
        (reply.find("jsonrpc") != nullptr || reply.text_of("success") == "false")) {
      problem = error->type == Node::kScalar ? error->text : error->text_of("message");
    } else if (result != nullptr && result->type <= Node::kScalar &&
               reply.text_of("status") == "0") {
      problem = result->type == Node::kScalar ? result->text : reply.text_of("message");
    }
    if (problem) {
      fail("{} holds a service's error, not data: {}; fetch it again", records_.file_,
           quoted_cell(*problem));
    }
    const Node* meta = reply.find("meta");
    remarks_.more_pages |= meta != nullptr && meta->find("fingerprint") != nullptr;
    const Node* next = reply.find("next_page_params");
    remarks_.more_pages |= (next != nullptr && next->span > 1) || !reply.text_of("pageKey").empty();
    remarks_.more_pages |= result != nullptr && reply.text_of("status") == "2";
    for (const std::string_view other : {"data", "items", "transfers"}) {
      if (result == nullptr) result = reply.find(other);
    }
    if (result == nullptr || result->span > 1 || result->type == Node::kScalar) return false;
    remarks_.null_replies += result->type == Node::kNull;
    return known_ = true;
  }

  void flatten(const Node& object, uint32_t parent, uint64_t& signature) {
    for (const Node& node : object) {
      if (cells_.size() >= kMaxKeys) return;
      const auto at = static_cast<uint32_t>(cells_.size());
      signature = absl::HashOf(signature, parent, node.key);
      cells_.push_back({node.key, node.text, parent});
      if (node.type == Node::kObject) {
        flatten(node, at, signature);
      } else if (node.type == Node::kList && !holds_objects(node)) {
        cells_.back().text = joined(node);
      } else if (node.type == Node::kList && (*node.begin()).span + 1 == node.span) {
        // Tron wraps a transaction's one contract and one result in lists.
        flatten(*node.begin(), at, signature);
      }
    }
  }

  std::string_view joined(const Node& list) {
    if (list.span <= 2) return list.span == 1 ? "" : (*list.begin()).text;
    std::string& text = made_.emplace_back();
    for (const Node& item : list) absl::StrAppend(&text, text.empty() ? "" : ",", item.text);
    return text;
  }

  // Cells before `inherited` are the parent's, and the next is the place in the parent's list.
  bool emit(const Node& record, size_t inherited, uint64_t signature, int depth) {
    flatten(record, kTop, signature);
    Pending* pending = pending_for(signature, inherited);
    if (pending == nullptr) return false;
    const TableSink& sink = *pending->shape->sink;
    for (size_t i = 0; i < sink.wanted.size(); ++i) {
      pending->batch.columns[i].push_back(trimmed(cells_[sink.wanted[i]].text));
    }
    pending->batch.row_numbers.push_back(row_);
    if (pending->batch.size() == kBatchRows) flush(*pending);

    const size_t own = cells_.size();
    for (const std::string_view name : sink.lists) {
      const Node* list = depth == 0 ? record.find(name) : nullptr;
      if (list == nullptr) continue;
      size_t place = 0;
      for (const Node& item : *list) {
        remarks_.bare_items += item.type == Node::kScalar;
        cells_.resize(own);
        cells_.push_back({name, made_.emplace_back(std::to_string(place++)), kTop});
        if (!emit(item, own, absl::HashOf(signature, name), depth + 1)) ++remarks_.other_records;
      }
    }
    return true;
  }

  Pending* pending_for(uint64_t signature, size_t inherited) {
    const auto [at, added] = pending_.try_emplace(signature, nullptr);
    if (!added) return at->second;
    const std::scoped_lock lock(records_.mutex_);
    const auto [found, is_new] = records_.shapes_.try_emplace(signature);
    Shape& shape = found->second;
    if (is_new) {
      const Header header = header_of(inherited);
      shape.sink = records_.open_(header);
      if (!shape.sink && records_.shapes_.size() <= 2) {
        records_.unknown_keys_ = absl::StrJoin(header.names, ", ");
      }
    }
    if (!shape.sink) return nullptr;
    at->second = order_.emplace_back(std::make_unique<Pending>(&shape)).get();
    at->second->batch.columns.resize(shape.sink->wanted.size());
    return at->second;
  }

  Header header_of(size_t inherited) const {
    constexpr size_t kLongestName = 200;
    Header header{.sparse = true};
    for (size_t i = 0; i < cells_.size(); ++i) {
      std::string prefix = i < inherited ? "parent." : i > 0 && i == inherited ? "in." : "";
      if (cells_[i].parent != kTop) prefix = header.names[cells_[i].parent] + ".";
      header.names.push_back(prefix.append(cells_[i].key).substr(0, kLongestName));
    }
    return header;
  }

  static void flush(Pending& pending) {
    Shape& shape = *pending.shape;
    if (pending.batch.size() == 0) return;
    {
      const std::scoped_lock lock(shape.previewing);
      if (!shape.previewed) shape.sink->preview(pending.batch);
      shape.previewed = true;
    }
    shape.sink->take(pending.batch);
    for (auto& cells : pending.batch.columns) cells.clear();
    pending.batch.row_numbers.clear();
  }

  Records& records_;
  uint64_t row_;
  std::vector<Cell> cells_;
  TextStore made_;
  absl::flat_hash_map<uint64_t, Pending*> pending_;  // Null for an unknown shape.
  std::vector<std::unique_ptr<Pending>> order_;
  Remarks remarks_;
  bool known_ = false;
};

void Records::read(uint64_t first_row, const FeedDocuments& feed) {
  Walker walker(*this, first_row);
  feed(walker);
}

Remarks Records::finish() const {
  if (!any_known_ && remarks_.other_records > 0) {
    fail<Unrecognised>("{} has no records that are known: its keys are {}", file_,
                       quoted_cell(unknown_keys_));
  }
  return remarks_;
}

Remarks read_json(InputFile& input, const OpenTable& open) {
  Records records(input.name(), open);
  read_documents(input, [&](uint64_t row, const FeedDocuments& feed) { records.read(row, feed); });
  return records.finish();
}

}  // namespace chainsift
