#pragma once

#include <optional>
#include <string_view>

#include "ledger/transfer.h"

namespace chainsift {

// Empty, or one of the words that exporters write for no value.
bool is_null_word(std::string_view cell);
inline bool is_null(std::string_view cell) {
  return cell.empty() || (cell.size() <= 6 && is_null_word(cell));
}

// Without what keeps a spreadsheet from computing a cell: ="0x1f" and '=1+1.
inline std::string_view without_text_mark(std::string_view cell) {
  if (cell.size() < 2 || (cell[0] != '=' && cell[0] != '\'')) return cell;
  if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"')) {
    return cell.substr(2, cell.size() - 3);
  }
  const bool marked = cell[0] == '\'' && (cell.find_first_of("=+-@") == 1 ||
                                          (cell.starts_with("'0x") && !cell.ends_with('\'')));
  return marked ? cell.substr(1) : cell;
}

// An account or token as its cell names it. Data frames write the id 895 as 895.0.
inline std::string_view name_in(std::string_view cell) {
  cell = without_text_mark(cell);
  const bool is_float = cell.size() > 2 && cell.ends_with(".0") &&
                        cell.find_first_not_of("0123456789") == cell.size() - 2;
  return is_float ? cell.substr(0, cell.size() - 2) : cell;
}

// 18 for wei, 0 for a coin's name; empty for a word that is no unit.
std::optional<int> unit_decimals(std::string_view word);

// The decimal mark that a number shows, or 0 when it shows none or could have either (1,234).
char decimal_mark(std::string_view number);

struct Quantity {
  std::string_view number;
  std::string_view unit;
};
// "0.02 ETH"
Quantity split_unit(std::string_view cell);

// A number with this decimal mark, whose whole part may be in groups of three.
std::optional<Amount> parse_grouped(std::string_view number, char mark);

// The first EVM address in a file's name, in lower case, or nothing.
std::string evm_address_in(std::string_view name);

// In decimal or hex.
std::optional<uint32_t> parse_count(std::string_view cell);

// A hash's 32 bytes, or a digest of any other identifier.
TransactionHash parse_hash(std::string_view cell);

enum class Outcome { kSucceeded, kInnerCallFailed, kFailed, kUnknown };
// A blank is a success in both.
Outcome status_outcome(std::string_view cell);
Outcome error_outcome(std::string_view cell);
bool is_true(std::string_view cell);

enum class RowType {
  kOrdinary,
  kMovesNothing,
  kNotATransfer,
  kMinted,
  kNft,
  kToken,
  kNative,
  kIncoming,
  kOutgoing
};
RowType row_type(std::string_view cell);

// "0,1" from "[0, 1]", "0_1" or "call_0_1".
std::string trace_path(std::string_view cell);

}  // namespace chainsift
