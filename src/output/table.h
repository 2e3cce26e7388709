#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace chainsift {

// A column of results. Text is borrowed; a NaN is written as an empty cell or null, and so is an
// infinity in JSON. In CSV, text that a spreadsheet would run gains a leading apostrophe. In JSON
// and Parquet, text is exact, save that bytes which are not UTF-8 become U+FFFD.
struct TableColumn {
  std::string name;
  std::variant<std::vector<std::string_view>, std::vector<float>, std::vector<double>,
               std::vector<int64_t>, std::vector<bool>>
      values;

  size_t size() const {
    return std::visit([](const auto& cells) { return cells.size(); }, values);
  }
};

using Table = std::vector<TableColumn>;

enum class TableFormat { kCsv, kJsonLines, kParquet };

// By the path's ending, in any letter case; "-" is CSV.
// Throws UsageError for an ending that it does not know.
TableFormat table_format(const std::string& path);

// Writes a table in blocks of rows, to a file that appears on commit() or to "-".
class TableWriter {
 public:
  TableWriter(const std::string& path, TableFormat format);
  // Hands each block to `take` instead.
  explicit TableWriter(std::function<void(const Table&)> take);
  ~TableWriter();

  // Every block has the same columns. Write at least one, if only an empty one.
  void write(const Table& block);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// For work that opens its output only when it has something to write.
using OpenWriter = std::function<TableWriter()>;

// A whole table at once, in the format of the path's ending.
void write_table(const std::string& path, const Table& table);

}  // namespace chainsift
