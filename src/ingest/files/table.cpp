#include "ingest/files/table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "base/text.h"

namespace chainsift {

Remarks read_tables(InputFile& input, const OpenTable& open) {
  if (input.is_json()) return read_json(input, open);
  if (input.peek(4).starts_with("PK\3\4")) {
    fail<Unrecognised>("{} is a ZIP archive or a workbook; unpack it, or save it as CSV",
                       input.name());
  }
  (input.table() ? read_memory_table : input.is_parquet() ? read_parquet : read_csv)(input, open);
  return {};
}

std::string_view trimmed_slowly(std::string_view text) {
  using namespace std::string_view_literals;
  for (size_t before = SIZE_MAX; text.size() < before;) {
    before = text.size();
    text = absl::StripAsciiWhitespace(text);
    for (const auto space : {"\u00a0"sv, "\u200b"sv, "\u200e"sv, "\u3000"sv, "\ufeff"sv, "\0"sv}) {
      text = absl::StripSuffix(absl::StripPrefix(text, space), space);
    }
  }
  return text;
}

std::string quoted_cell(std::string_view cell) {
  constexpr size_t kShown = 100;
  return fmt::format("\"{}{}\"", printable(cell.substr(0, kShown)),
                     cell.size() > kShown ? "..." : "");
}

std::string column_key(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || c == '.' || (c & 0x80) != 0) key += absl::ascii_tolower(c);
  }
  return key;
}

}  // namespace chainsift
