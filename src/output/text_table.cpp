#include "output/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "output/escape.h"

namespace chainsift {
namespace {

bool is_blank(std::string_view cell) {
  return cell.empty() || cell == "-" || cell == "–" || cell == "n/a";
}

bool is_figure(std::string_view cell) {
  const std::string_view word = cell.substr(0, cell.find(' '));
  return word.find_first_of("0123456789") != std::string_view::npos &&
         word.find_first_not_of("0123456789.,%+-e<>()[]") == std::string_view::npos;
}

// Terminal cells, as fmt counts them when it pads: two for a wide character.
size_t display_width(const std::string& text) {
  const size_t ample = 2 * text.size();
  return ample - (fmt::formatted_size("{:{}}", text, ample) - text.size());
}

}  // namespace

std::vector<bool> number_columns(const std::vector<std::vector<std::string>>& rows) {
  size_t count = 0;
  for (const auto& row : rows) count = std::max(count, row.size());
  std::vector<bool> numbers(count);
  for (size_t column = 0; column < count; ++column) {
    for (size_t row = 1; row < rows.size(); ++row) {
      if (column >= rows[row].size() || is_blank(rows[row][column])) continue;
      numbers[column] = is_figure(rows[row][column]);
      if (!numbers[column]) break;
    }
  }
  return numbers;
}

std::string align_columns(const std::vector<std::vector<std::string>>& rows) {
  const std::vector<bool> numbers = number_columns(rows);
  std::vector<size_t> widths(numbers.size());
  auto safe = rows;
  for (auto& row : safe) {
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(valid_utf8(row[column]));
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  std::string out;
  for (const auto& row : safe) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - display_width(row[column]), ' ');
      if (column > 0) out += "  ";
      out += numbers[column] ? padding + row[column] : row[column] + padding;
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  return out;
}

}  // namespace chainsift
