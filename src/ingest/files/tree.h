#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/files/input.h"

namespace chainsift {

constexpr int kMaxNesting = 64;

// A value of a JSON document or a nested Parquet row. Its descendants follow it in one array.
struct Node {
  enum Type : uint8_t { kNull, kScalar, kObject, kList };

  std::string_view key;
  std::string_view text;  // A scalar as it was written, so that no number is rounded.
  uint32_t span = 1;      // Itself and its descendants.
  Type type = kNull;

  struct Iterator {
    const Node* node;
    const Node& operator*() const { return *node; }
    void operator++() { node += node->span; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + span}; }

  const Node* find(std::string_view name) const {
    for (const Node& child : *this) {
      if (child.key == name) return &child;
    }
    return nullptr;
  }
  std::string_view text_of(std::string_view name) const {
    const Node* child = find(name);
    return child == nullptr ? "" : child->text;
  }
};

// The object or list that a service sent, which owns its texts. Null if it is anything else.
std::shared_ptr<const Node> parse_json(std::string text);

// Keeps texts that are not in the input as they stand.
using TextStore = std::deque<std::string>;

// Takes documents in turn. Their texts last until finish().
class DocumentSink {
 public:
  virtual ~DocumentSink() = default;
  virtual void take(const Node& document) = 0;
  virtual void finish() {}
};

// Reads one JSON document, several in a row, or JSON lines. For each chunk, on any thread, it calls
// `work` with the number of the chunk's first line and a function that feeds a sink.
using FeedDocuments = std::function<void(DocumentSink&)>;
void read_documents(InputFile& input,
                    const std::function<void(uint64_t, const FeedDocuments&)>& work);

}  // namespace chainsift
