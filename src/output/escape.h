#pragma once

#include <string>
#include <string_view>

namespace chainsift {

// Each appends users' text so that it stays text in the format.
void append_csv_text(std::string& out, std::string_view text);
void append_json_text(std::string& out, std::string_view text);

// For an element or a double-quoted attribute.
std::string html_text(std::string_view text);

bool is_ascii(std::string_view text);
// The text, with U+FFFD for bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

}  // namespace chainsift
