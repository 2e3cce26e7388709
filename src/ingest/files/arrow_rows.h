#pragma once

#include "ingest/files/records.h"

namespace arrow {
class RecordBatch;
}

namespace chainsift {

// Gives Arrow's batches to the sink of their table, be they from a Parquet file or from memory.
class ArrowRows {
 public:
  static constexpr int64_t kBatchRows = 16384;

  // Throws Unrecognised when `open` does not know the columns.
  ArrowRows(const std::string& name, std::vector<std::string> columns, int64_t row_count,
            const OpenTable& open);

  const TableSink& sink() const { return *sink_; }
  // The table holds lists of records, and all of its columns are read.
  bool nested() const { return !sink_->lists.empty(); }
  // `coded` says that some wanted column has a dictionary.
  int64_t batch_size(bool coded) const;

  // The first rows, before any is taken. Not for a nested table.
  void preview(const arrow::RecordBatch& rows, uint64_t first_row);
  // Any thread may call it.
  void take(const arrow::RecordBatch& rows, uint64_t first_row);

 private:
  const std::string& name_;
  Header header_;
  int64_t row_count_;
  Records records_;
  std::unique_ptr<TableSink> sink_;
};

}  // namespace chainsift
