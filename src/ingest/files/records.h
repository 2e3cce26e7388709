#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "ingest/files/table.h"
#include "ingest/files/tree.h"

namespace chainsift {

// Finds the records in the documents of one file, and gives those of each shape to a table.
// An object of no known shape is taken for an envelope, and searched.
class Records {
 public:
  Records(const std::string& file, const OpenTable& open) : file_(file), open_(open) {}

  // Any thread may call it. Records are numbered from `first_row`.
  void read(uint64_t first_row, const FeedDocuments& feed);
  // Throws Unrecognised when there were records, but none of a known shape.
  Remarks finish() const;

 private:
  class Walker;
  struct Shape {
    std::unique_ptr<TableSink> sink;
    std::mutex previewing;
    bool previewed = false;
  };

  const std::string& file_;
  const OpenTable& open_;
  std::mutex mutex_;
  std::map<uint64_t, Shape> shapes_;
  std::string unknown_keys_;
  bool any_known_ = false;
  Remarks remarks_;
};

}  // namespace chainsift
