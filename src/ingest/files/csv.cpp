// Arrow splits the cells. This front end finds the header and the delimiter, cuts the text between
// records, evens out ragged rows, rejects an unclosed quote and keeps the row numbers.

#include <absl/strings/ascii.h>
#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "ingest/files/arrow_check.h"
#include "ingest/files/table.h"

namespace chainsift {
namespace {

constexpr size_t kMaxTitleRows = 50;
constexpr size_t kMaxHeaderBytes = size_t{64} << 10;
constexpr size_t kNowhere = std::string_view::npos;

using Parser = arrow::csv::BlockParser;

// Arrow's fast scan misses the separators that closely follow a NUL.
void blank_nuls(std::string& text) {
  for (size_t at = 0; (at = text.find('\0', at)) != kNowhere;) text[at] = ' ';
}

// Follows Arrow's rule that a quote opens a cell only at its start. A quote after spaces is moved
// in front of them, so that `, "a,b"` is one cell too.
Cut find_records(Chunk& chunk, char delimiter, const std::string& file) {
  blank_nuls(chunk.text);
  const std::string_view text = chunk.text;
  const auto ends_cell = [&](char c) { return c == delimiter || c == '\n' || c == '\r'; };
  Cut cut;
  for (size_t at = 0; at < text.size();) {
    const size_t open = std::min(text.find('"', at), text.size());
    for (size_t end = at; (end = text.substr(0, open).find('\n', end)) != kNowhere; ++cut.rows) {
      cut.bytes = ++end;
    }
    size_t start = open;
    while (start > 0 && text[start - 1] == ' ') --start;
    at = open + 1;
    if (open == text.size() || (start > 0 && !ends_cell(text[start - 1]))) continue;
    std::swap(chunk.text[start], chunk.text[open]);

    size_t close = text.find('"', at);
    while (close != kNowhere && close + 1 < text.size() && text[close + 1] == '"') {
      close = text.find('"', close + 2);
    }
    if (close == kNowhere && !chunk.last) break;
    at = close + 1;
    const bool closed =
        close != kNowhere && (at == text.size() || ends_cell(text[at]) || text[at] == ' ' ||
                              text.substr(0, close).find('\n', open) == kNowhere);
    if (!closed) {
      fail("{}, row {}: a quoted cell is never closed; the file is cut off, or a quote is missing",
           file, chunk.first_row + cut.rows);
    }
  }
  return cut;
}

// Rows with the same number of cells, which is what Arrow parses at once.
struct Group {
  std::string text;
  std::vector<size_t> rows;  // Their places in the chunk.
  std::unique_ptr<Parser> parser;

  template <class Visit>
  void visit(size_t column, Visit visit) const {
    const size_t* row = rows.data();
    std::ignore = parser->VisitColumn(column, [&](const uint8_t* data, uint32_t size, bool) {
      visit(*row++, trimmed({reinterpret_cast<const char*>(data), size}));
      return arrow::Status::OK();
    });
  }
};

// The groups of a text by their width.
std::map<size_t, Group> parse(std::string_view text, char delimiter, const std::string& file) {
  std::map<size_t, Group> groups;
  if (text.empty()) return groups;
  arrow::csv::ParseOptions options;
  options.delimiter = delimiter;
  options.ignore_empty_lines = false;
  const auto run = [&](std::string_view part) {
    auto parser = std::make_unique<Parser>(arrow::system_memory_pool(), options, -1, 0, INT32_MAX);
    uint32_t used = 0;
    checked(file, parser->ParseFinal(part, &used));
    return parser;
  };
  std::vector<size_t> ragged;
  options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    Group& group = groups[row.actual_columns];
    group.text.append(row.text).push_back('\n');
    group.rows.push_back(ragged.emplace_back(row.number));
    return arrow::csv::InvalidRowResult::Skip;
  };
  auto parser = run(text);
  options.invalid_row_handler = nullptr;
  for (auto& [width, group] : groups) {
    group.parser = run(group.text);
    if (group.parser->num_rows() != std::ssize(group.rows) ||
        group.parser->num_cols() != static_cast<int>(width)) {
      fail_damaged(file, "its rows cannot be told apart");
    }
  }

  if (parser->num_rows() <= 0) return groups;
  Group& usual = groups[parser->num_cols()];
  usual.rows.reserve(parser->num_rows());
  for (size_t row = 0, next = 0; std::ssize(usual.rows) < parser->num_rows(); ++row) {
    if (next < ragged.size() && ragged[next] == row) {
      ++next;
    } else {
      usual.rows.push_back(row);
    }
  }
  usual.parser = std::move(parser);
  return groups;
}

class CsvReader {
 public:
  CsvReader(InputFile& input, const OpenTable& open) : input_(input), file_(input.name()) {
    const std::string_view head = input.peek(kMaxHeaderBytes).substr(0, kMaxHeaderBytes);
    if (trimmed(head).empty()) fail<Unrecognised>("{} is empty; export it again", file_);
    for (size_t at = 0; at < head.size() && header_row_ < kMaxTitleRows;) {
      const size_t end = std::min(head.find('\n', at), head.size() - 1) + 1;
      if (end == kMaxHeaderBytes) break;  // The line may go on.
      ++header_row_;
      if (try_header(std::string(head.substr(at, end - at)), open)) {
        input.skip(end);
        return;
      }
      at = end;
    }
    const std::string_view first = trimmed(head);
    fail<Unrecognised>("{} has no header that is known: it starts with {}", file_,
                       quoted_cell(trimmed(first.substr(0, first.find('\n')))));
  }

  void read() {
    input_.read_chunks(
        header_row_ + 1,
        [&](Chunk& chunk) { return find_records(chunk, header_.delimiter, file_); },
        [&](const Chunk& chunk) { take(chunk); });
  }

 private:
  bool try_header(std::string line, const OpenTable& open) {
    blank_nuls(line);
    std::string delimiters = ",;\t|";
    std::ranges::stable_sort(delimiters, std::greater(),
                             [&](char c) { return std::ranges::count(line, c); });
    for (const char delimiter : delimiters) {
      if (delimiter != delimiters[0] && line.find(delimiter) == kNowhere) break;
      header_ = {{}, delimiter};
      for (const auto& [width, group] : parse(line, delimiter, file_)) {
        for (size_t column = 0; column < width; ++column) {
          group.visit(column, [&](size_t row, std::string_view name) {
            if (row == 0) header_.names.emplace_back(name);
          });
        }
      }
      while (!header_.names.empty() && column_key(header_.names.back()).empty()) {
        header_.names.pop_back();
      }
      if (!header_.names.empty()) sink_ = open(header_);
      if (sink_) return true;
    }
    return false;
  }

  void take(const Chunk& chunk) const {
    // Arrow takes the width from the first row, and an empty one would make all the others ragged.
    std::string_view text = chunk.text;
    uint64_t first_row = chunk.first_row;
    for (; text.starts_with('\n') || text.starts_with('\r'); text.remove_prefix(1)) {
      first_row += text.front() == '\n';
    }
    const auto groups = parse(text, header_.delimiter, file_);
    size_t rows = 0;
    for (const auto& [width, group] : groups) rows += group.rows.size();

    Batch batch;
    batch.row_numbers.resize(rows);
    std::iota(batch.row_numbers.begin(), batch.row_numbers.end(), first_row);
    std::vector<uint8_t> filled(rows);
    for (const size_t column : sink_->wanted) {
      auto& cells = batch.columns.emplace_back(rows);
      for (const auto& [width, group] : groups) {
        if (column >= width) continue;
        group.visit(column, [&](size_t row, std::string_view cell) {
          cells[row] = cell;
          filled[row] |= !cell.empty();
        });
      }
    }
    if (std::ranges::count(filled, 0) > 0) mark_filled(groups, filled);
    const size_t open_ended = chunk.last && !text.ends_with('\n') ? rows - 1 : kNowhere;
    for (const auto& [width, group] : groups) {
      check_width(width, group, filled, first_row, open_ended);
    }
    if (std::ranges::count(filled, 0) > 0) {
      for (auto& cells : batch.columns) keep_only(filled, cells);
      keep_only(filled, batch.row_numbers);
    }
    if (chunk.first_row == header_row_ + 1) {
      batch.whole_table = chunk.last;
      sink_->preview(batch);
    }
    sink_->take(batch);
  }

  static void mark_filled(const std::map<size_t, Group>& groups, std::vector<uint8_t>& filled) {
    for (const auto& [width, group] : groups) {
      for (size_t column = 0; column < width; ++column) {
        group.visit(column,
                    [&](size_t row, std::string_view cell) { filled[row] |= !cell.empty(); });
      }
    }
  }

  template <class T>
  static void keep_only(const std::vector<uint8_t>& chosen, std::vector<T>& items) {
    size_t kept = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      if (chosen[i] != 0) items[kept++] = items[i];
    }
    items.resize(kept);
  }

  void check_width(size_t width, const Group& group, std::vector<uint8_t>& filled,
                   uint64_t first_row, size_t open_ended) const {
    const size_t columns = header_.names.size();
    const auto refuse = [&](size_t row, std::string_view advice) {
      fail("{}, row {}: it has {} and the header has {}; {}", file_, first_row + row,
           counted(width, "cell"), columns, advice);
    };
    if (width > columns && !sink_->allows_extra_numbers) {
      group.visit(columns, [&](size_t row, std::string_view cell) {
        if (!cell.empty() && absl::ascii_isdigit(cell[0])) {
          refuse(row, "put quotes around a cell that holds the separator, or name every column");
        }
      });
    }
    if (width >= columns) return;
    group.visit(0, [&](size_t row, std::string_view cell) {
      if (width == 1 && cell.starts_with('#')) filled[row] = 0;
      if (filled[row] == 0 || sink_->fewest_cells == 0) return;
      const bool footer = width == 1 && cell.find(' ') != kNowhere;
      if (row == open_ended && !footer) refuse(row, "the file is cut off, so export it again");
      if (width < sink_->fewest_cells && !footer) refuse(row, "complete the row or remove it");
    });
  }

  InputFile& input_;
  const std::string& file_;
  Header header_;
  uint64_t header_row_ = 0;
  std::unique_ptr<TableSink> sink_;
};

}  // namespace

void read_csv(InputFile& input, const OpenTable& open) { CsvReader(input, open).read(); }

}  // namespace chainsift
