// A table in memory is read as a Parquet file of the same columns would be.

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>

#include "ingest/files/arrow_check.h"
#include "ingest/files/arrow_rows.h"

namespace chainsift {
namespace {

// A slice of a column of lists still has the items of all rows, and each would be made text.
std::shared_ptr<arrow::RecordBatch> with_own_items(const arrow::RecordBatch& rows,
                                                   const std::string& name) {
  arrow::ArrayVector columns = rows.columns();
  for (auto& column : columns) {
    if (column->num_fields() > 0) {
      column = checked(name, arrow::Concatenate({column}, arrow::system_memory_pool()));
    }
  }
  return arrow::RecordBatch::Make(rows.schema(), rows.num_rows(), std::move(columns));
}

}  // namespace

void read_memory_table(InputFile& input, const OpenTable& open) {
  const std::string& name = input.name();
  std::shared_ptr<arrow::Table> table = input.table();
  checked(name, table->Validate());
  ArrowRows rows(name, table->ColumnNames(), table->num_rows(), open);
  if (table->num_rows() == 0) return;

  bool coded = false;
  if (!rows.nested()) {
    std::vector<int> wanted(rows.sink().wanted.begin(), rows.sink().wanted.end());
    std::ranges::sort(wanted);
    wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
    table = checked(name, table->SelectColumns(wanted));
    for (const auto& field : table->fields()) {
      coded |= field->type()->id() == arrow::Type::DICTIONARY;
    }
    // What is made of the first rows must not depend on how the table came to be cut.
    const auto head = table->Slice(0, ArrowRows::kBatchRows);
    const auto joined = head->CombineChunksToBatch(arrow::system_memory_pool());
    rows.preview(joined.ok() ? **joined : *checked(name, arrow::TableBatchReader(head).Next()), 1);
  }

  arrow::TableBatchReader batches(table);
  batches.set_chunksize(rows.batch_size(coded));
  uint64_t row = 1;
  run_jobs([&]() -> std::function<void()> {
    const std::shared_ptr<arrow::RecordBatch> batch = checked(name, batches.Next());
    if (!batch) return nullptr;
    const uint64_t first = std::exchange(row, row + batch->num_rows());
    return [&, batch, first] { rows.take(*with_own_items(*batch, name), first); };
  });
}

}  // namespace chainsift
