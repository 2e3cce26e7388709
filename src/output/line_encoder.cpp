// CSV and JSON lines: a row is its cells, each after a fixed lead.

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.h"
#include "output/encoder.h"
#include "output/escape.h"

namespace chainsift {
namespace {

constexpr size_t kCellsInPiece = 1 << 14;
constexpr size_t kPiecesInRound = 32;
constexpr size_t kRowsAhead = 16;

// Sorted rows point to texts all over memory.
void prefetch_texts(const Table& block, size_t row) {
  for (const TableColumn& column : block) {
    if (const auto* texts = std::get_if<std::vector<std::string_view>>(&column.values)) {
      const std::string_view text = (*texts)[row];
      __builtin_prefetch(text.data());
      __builtin_prefetch(text.data() + text.size());
    }
  }
}

class LineEncoder : public TableEncoder {
 public:
  LineEncoder(OutputFile& file, bool json, std::vector<std::string> leads)
      : file_(file), json_(json), leads_(std::move(leads)) {}

  void write(const Table& block) override {
    const size_t rows = block[0].size();
    const size_t grain = piece_count(kCellsInPiece, block.size());
    for (size_t first = 0; first < rows; first += grain * kPiecesInRound) {
      const size_t count = std::min(rows - first, grain * kPiecesInRound);
      parallel_for(count, grain, [&](size_t begin, size_t end) {
        // Neighbouring strings share a cache line, so work on a local one.
        std::string out = std::move(pieces_[begin / grain]);
        out.clear();
        for (size_t row = begin; row < end; ++row) {
          if (row + kRowsAhead < end) prefetch_texts(block, first + row + kRowsAhead);
          append_row(out, block, first + row);
        }
        pieces_[begin / grain] = std::move(out);
      });
      for (size_t piece = 0; piece < piece_count(count, grain); ++piece) {
        file_.write(pieces_[piece]);
      }
    }
  }

 private:
  void append_row(std::string& out, const Table& block, size_t row) const {
    const size_t start = out.size();
    for (size_t column = 0; column < block.size(); ++column) {
      out += leads_[column];
      std::visit([&](const auto& cells) { append(out, cells[row]); }, block[column].values);
    }
    if (out.size() == start) out += "\"\"";  // Readers skip blank lines.
    if (json_) out += '}';
    out += '\n';
  }

  void append(std::string& out, std::string_view text) const {
    (json_ ? append_json_text : append_csv_text)(out, text);
  }

  template <class Number>
  void append(std::string& out, Number number) const {
    if constexpr (std::is_floating_point_v<Number>) {
      if (json_ ? !std::isfinite(number) : std::isnan(number)) {
        if (json_) out += "null";
        return;
      }
    }
    std::array<char, 32> digits;
    out.append(digits.data(),
               fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
  }

  OutputFile& file_;
  bool json_;
  std::vector<std::string> leads_;
  std::array<std::string, kPiecesInRound> pieces_;
};

}  // namespace

std::unique_ptr<TableEncoder> csv_encoder(OutputFile& file, const Table& columns) {
  std::vector<std::string> leads;
  std::string header;
  for (const TableColumn& column : columns) {
    header += leads.emplace_back(leads.empty() ? "" : ",");
    append_csv_text(header, column.name);
  }
  file.write(header + '\n');
  return std::make_unique<LineEncoder>(file, false, std::move(leads));
}

std::unique_ptr<TableEncoder> json_lines_encoder(OutputFile& file, const Table& columns) {
  std::vector<std::string> leads;
  for (const TableColumn& column : columns) {
    std::string& lead = leads.emplace_back(leads.empty() ? "{" : ",");
    append_json_text(lead, column.name);
    lead += ':';
  }
  return std::make_unique<LineEncoder>(file, true, std::move(leads));
}

}  // namespace chainsift
