#include "native/results.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>

#include <cmath>

#include "base/error.h"
#include "base/parallel.h"
#include "native/arrow_data.h"
#include "native/call.h"
#include "output/escape.h"

namespace chainsift {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) fail("cannot make the table: {}", status.message());
}

template <class Cell>
std::shared_ptr<arrow::Array> array_of(const std::vector<Cell>& cells) {
  constexpr bool kText = std::is_same_v<Cell, std::string_view>;
  typename arrow::CTypeTraits<std::conditional_t<kText, std::string, Cell>>::BuilderType builder(
      arrow::system_memory_pool());
  check(builder.Reserve(std::ssize(cells)));
  if constexpr (kText) {
    int64_t bytes = 0;
    for (const Cell cell : cells) bytes += std::ssize(cell);
    check(builder.ReserveData(bytes));
  }
  for (size_t row = 0; row < cells.size(); ++row) {
    const Cell cell = cells[row];
    if constexpr (kText) {
      // Sorted rows point to texts all over memory.
      __builtin_prefetch(cells[std::min(row + 16, cells.size() - 1)].data());
      check(is_ascii(cell) ? builder.Append(cell) : builder.Append(valid_utf8(cell)));
    } else if constexpr (std::is_floating_point_v<Cell>) {
      std::isnan(cell) ? builder.UnsafeAppendNull() : builder.UnsafeAppend(cell);
    } else {
      builder.UnsafeAppend(cell);
    }
  }
  std::shared_ptr<arrow::Array> array;
  check(builder.Finish(&array));
  return array;
}

std::shared_ptr<arrow::RecordBatch> batch_of(const Table& block) {
  arrow::ArrayVector arrays(block.size());
  arrow::FieldVector fields(block.size());
  parallel_for(block.size(), 1, [&](size_t c, size_t) {
    arrays[c] = std::visit([](const auto& cells) { return array_of(cells); }, block[c].values);
    fields[c] = arrow::field(valid_utf8(block[c].name), arrays[c]->type());
  });
  return arrow::RecordBatch::Make(arrow::schema(fields), block[0].size(), std::move(arrays));
}

}  // namespace

nb::object written_table(const std::function<void(const OpenWriter&)>& work, int threads) {
  arrow::RecordBatchVector batches;
  const auto take = [&](const Table& block) {
    // An empty block is kept only for its columns.
    if (!batches.empty() && batches.back()->num_rows() == 0) batches.pop_back();
    if (batches.empty() || block[0].size() > 0) batches.push_back(batch_of(block));
  };
  released([&] { work([&] { return TableWriter(take); }); }, threads);
  const auto table = arrow::Table::FromRecordBatches(batches);
  check(table.status());
  return give_table(*table);
}

}  // namespace chainsift
