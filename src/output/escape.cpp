#include "output/escape.h"

#include <absl/strings/str_replace.h>

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace chainsift {
namespace {

enum Trait : uint8_t { kNotAscii = 1, kCsvQuoted = 2, kJsonEscaped = 4 };

constexpr auto kTraits = [] {
  std::array<uint8_t, 256> traits{};
  for (int byte = 0; byte < 0x20; ++byte) traits[byte] = kCsvQuoted | kJsonEscaped;
  for (int byte = 0x80; byte < 0x100; ++byte) traits[byte] = kNotAscii;
  traits[','] = traits[';'] = kCsvQuoted;  // Many spreadsheets split at semicolons.
  traits['"'] = kCsvQuoted | kJsonEscaped;
  traits['\\'] = kJsonEscaped;
  return traits;
}();

bool has(std::string_view text, int traits) {
  uint8_t seen = 0;
#pragma GCC unroll 8
  for (const char c : text) seen |= kTraits[static_cast<uint8_t>(c)];
  return (seen & traits) != 0;
}

// A spreadsheet may trim spaces before it looks for a formula.
bool starts_formula(std::string_view text) {
  for (const char c : text) {
    if (c == ' ' || c == '\n') continue;
    return c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r';
  }
  return false;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void append_csv_text(std::string& out, std::string_view text) {
  const bool quoted = has(text, kCsvQuoted);
  if (quoted) out += '"';
  if (starts_formula(text)) out += '\'';
  if (quoted) {
    out += absl::StrReplaceAll(text, {{"\"", "\"\""}});
    out += '"';
  } else {
    out += text;
  }
}

void append_json_text(std::string& out, std::string_view text) {
  if (has(text, kJsonEscaped | kNotAscii)) {
    out += json_string(text);
  } else {
    out += '"';
    out += text;
    out += '"';
  }
}

std::string html_text(std::string_view text) {
  return absl::StrReplaceAll(printable(valid_utf8(text)),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

bool is_ascii(std::string_view text) { return !has(text, kNotAscii); }

std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

}  // namespace chainsift
