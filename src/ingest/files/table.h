#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "ingest/files/input.h"

namespace chainsift {

// CSV, Parquet and JSON all arrive as tables of text, so that each format is described once.

// The column names of a table, or the keys of JSON records of one shape. Keys of inner objects are
// joined by dots. A record in a list that is opened has its parent's keys after "parent.", and its
// place in the list as "in.<list>".
struct Header {
  std::vector<std::string> names;
  char delimiter = 0;   // Zero unless it is CSV.
  bool sparse = false;  // As in JSON, a column with no value may be absent.
};

// Some rows of a table. Cells are trimmed, and last only as long as the call that gives them.
struct Batch {
  std::vector<std::vector<std::string_view>> columns;  // One for each wanted column.
  std::vector<uint64_t> row_numbers;                   // As the user would count.
  bool whole_table = false;

  size_t size() const { return row_numbers.size(); }
};

// A column of Parquet with no nulls, as it is stored. It has words, doubles, integers or nothing.
struct TypedColumn {
  std::vector<std::string_view> words;
  std::span<const uint32_t> codes;  // Each row's place in `words`; with none, each row has its own.
  std::span<const double> doubles;
  std::span<const int64_t> integers;
  int64_t divisor = 1;  // Makes a timestamp's integers seconds.
};

struct TypedBatch {
  std::vector<TypedColumn> columns;  // One for each wanted column.
  size_t rows = 0;
};

// Takes the rows of one table.
class TableSink {
 public:
  virtual ~TableSink() = default;
  // Called once, with the first rows, before any is taken.
  virtual void preview(const Batch&) {}
  // Called from any thread.
  virtual void take(const Batch& batch) = 0;
  // Offered first, if `takes_types`. Rows that it declines come as text.
  virtual bool take_typed(const TypedBatch&) { return false; }

  std::vector<size_t> wanted;           // Positions in the header.
  std::vector<std::string_view> lists;  // Keys of the lists whose items are records too.
  size_t fewest_cells = 0;              // A CSV row with fewer is an error.
  bool takes_types = false;
  bool allows_extra_numbers = false;  // Or a number past the last column means a stray comma.
};

// Null for a header that it does not know. For JSON it is called under a lock, from any thread.
using OpenTable = std::function<std::unique_ptr<TableSink>(const Header&)>;

// What a file says beside its tables.
struct Remarks {
  uint64_t other_records = 0;  // JSON records of no known shape.
  uint64_t bare_items = 0;     // Of those, list items that are only a name, such as a hash.
  uint64_t null_replies = 0;
  bool more_pages = false;
};

// The file holds no table that the caller knows.
class Unrecognised : public Error {
 public:
  using Error::Error;
};

Remarks read_tables(InputFile& input, const OpenTable& open);

void read_csv(InputFile& input, const OpenTable& open);
void read_parquet(InputFile& input, const OpenTable& open);
void read_memory_table(InputFile& input, const OpenTable& open);
Remarks read_json(InputFile& input, const OpenTable& open);

// Without surrounding white space, no-break and zero-width spaces, and NULs.
std::string_view trimmed_slowly(std::string_view text);
inline std::string_view trimmed(std::string_view text) {
  const auto plain = [](char c) { return c > ' ' && c < 0x7f; };
  return text.empty() || (plain(text.front()) && plain(text.back())) ? text : trimmed_slowly(text);
}

// A cell as a message shows it: quoted, shortened and safe for a terminal.
std::string quoted_cell(std::string_view cell);

// A column name in lower case, with only its letters, digits and dots.
std::string column_key(std::string_view name);

}  // namespace chainsift
