#include "output/table.h"

#include <absl/strings/match.h>

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "output/encoder.h"

namespace chainsift {

TableFormat table_format(const std::string& path) {
  const auto ends = [&](std::string_view ending) { return absl::EndsWithIgnoreCase(path, ending); };
  if (path == "-" || ends(".csv")) return TableFormat::kCsv;
  if (ends(".jsonl") || ends(".ndjson")) return TableFormat::kJsonLines;
  if (ends(".parquet")) return TableFormat::kParquet;
  fail<UsageError>("cannot tell the format of {}: end its name with .csv, .jsonl or .parquet",
                   printable(path));
}

struct TableWriter::State {
  std::optional<OutputFile> file;
  decltype(&csv_encoder) make_encoder = nullptr;
  std::vector<std::pair<std::string, size_t>> names_and_types;
  std::unique_ptr<TableEncoder> encoder;
  std::function<void(const Table&)> take;
};

TableWriter::TableWriter(const std::string& path, TableFormat format)
    : state_(std::make_unique<State>()) {
  state_->file.emplace(path);
  state_->make_encoder = format == TableFormat::kCsv       ? csv_encoder
                         : format == TableFormat::kParquet ? parquet_encoder
                                                           : json_lines_encoder;
}

TableWriter::TableWriter(std::function<void(const Table&)> take)
    : state_(std::make_unique<State>()) {
  state_->take = std::move(take);
}

TableWriter::~TableWriter() = default;

void TableWriter::write(const Table& block) {
  if (block.empty()) fail("a table needs at least one column");
  std::vector<std::pair<std::string, size_t>> names_and_types;
  for (const TableColumn& column : block) {
    if (column.size() != block[0].size()) {
      fail("column {} has {}, not {}", column.name, counted(column.size(), "row"), block[0].size());
    }
    names_and_types.emplace_back(column.name, column.values.index());
  }
  if (state_->names_and_types.empty()) {
    state_->names_and_types = names_and_types;
    if (state_->file) state_->encoder = state_->make_encoder(*state_->file, block);
  }
  if (names_and_types != state_->names_and_types) fail("a table's blocks differ in their columns");
  state_->file ? state_->encoder->write(block) : state_->take(block);
}

void TableWriter::commit() {
  if (state_->names_and_types.empty()) fail("a table needs at least one block");
  if (!state_->file) return;
  state_->encoder->finish();
  state_->file->commit();
}

void write_table(const std::string& path, const Table& table) {
  TableWriter writer(path, table_format(path));
  writer.write(table);
  writer.commit();
}

}  // namespace chainsift
