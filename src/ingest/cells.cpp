#include "ingest/cells.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/random.h"
#include "ingest/files/table.h"
#include "ledger/address.h"
#include "ledger/chain.h"

namespace chainsift {
namespace {

using Words = std::initializer_list<std::string_view>;
constexpr size_t kNowhere = std::string_view::npos;

bool is_one_of(std::string_view cell, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return cell.size() == word.size() && absl::EqualsIgnoreCase(cell, word);
  });
}

bool starts_with_one_of(std::string_view cell, Words words) {
  return !cell.empty() && std::ranges::any_of(words, [&](std::string_view word) {
    return absl::ascii_tolower(cell[0]) == word[0] && absl::StartsWithIgnoreCase(cell, word);
  });
}

bool is_false(std::string_view cell) {
  return is_one_of(cell, {"0", "0x0", "0.0", "false", "f", "no"});
}

constexpr auto kHexValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(0xff);
  for (uint8_t i = 0; i < 16; ++i)
    values["0123456789abcdef"[i]] = values["0123456789ABCDEF"[i]] = i;
  return values;
}();

}  // namespace

bool is_null_word(std::string_view cell) {
  if (absl::ascii_isdigit(cell[0])) return cell == "0x";
  return cell == "NA" || is_one_of(cell, {"null", "none", "nan", "n/a", "#n/a", "<na>", "<nil>",
                                          "<null>", "(null)", "\\n", "nat", "-"});
}

std::optional<int> unit_decimals(std::string_view word) {
  if (is_one_of(word, {"wei"})) return 18;
  if (is_one_of(word, {"gwei", "lamports"})) return 9;
  if (is_one_of(word, {"satoshi", "satoshis", "sat", "sats"})) return 8;
  if (is_one_of(word, {"sun"})) return 6;
  if (is_one_of(word, {"coin", "coins", "whole", "ether"})) return 0;
  if (!word.empty() && absl::ascii_isalpha(word[0]) && find_chain(word) != nullptr) return 0;
  return std::nullopt;
}

char decimal_mark(std::string_view number) {
  const size_t last = number.find_last_of(".,");
  if (last == kNowhere) return 0;
  const char mark = number[last];
  const size_t first = number.find_first_of(".,");
  if (first != last) return number[first] != mark ? mark : mark == '.' ? ',' : '.';
  const bool like_thousands = number.size() - last == 4 && last >= 1 && last <= 3 &&
                              number[0] != '0' &&
                              std::ranges::all_of(number.substr(last + 1), absl::ascii_isdigit);
  return like_thousands ? '\0' : mark;
}

Quantity split_unit(std::string_view cell) {
  size_t end = cell.size();
  while (end > 0 && absl::ascii_isalpha(cell[end - 1])) --end;
  if (end == 0 || cell.starts_with("0x") || cell.size() - end < 2) return {cell, ""};
  return {trimmed(cell.substr(0, end)), cell.substr(end)};
}

std::optional<Amount> parse_grouped(std::string_view number, char mark) {
  if (number.starts_with('+')) number.remove_prefix(1);
  const size_t point = std::min(number.find(mark), number.size());
  std::string text = absl::StrReplaceAll(number.substr(0, point), {{mark == '.' ? "," : ".", " "},
                                                                   {"\u00a0", " "},
                                                                   {"\u202f", " "},
                                                                   {"\u2019", " "},
                                                                   {"'", " "}});
  if (const size_t first = text.find(' '); first != kNowhere) {
    if (first == 0 || first > 3 || (text.size() - first) % 4 != 0) return std::nullopt;
    for (size_t i = first; i < text.size(); ++i) {
      if ((text[i] == ' ') != ((i - first) % 4 == 0)) return std::nullopt;
    }
    std::erase(text, ' ');
  }
  if (point < number.size()) text.append(".").append(number.substr(point + 1));
  return Amount::parse(text);
}

std::string evm_address_in(std::string_view name) {
  const std::string_view found = name.substr(std::min(name.find("0x"), name.size()), 42);
  return is_evm_address(found) ? canonical_address(found) : "";
}

std::optional<uint32_t> parse_count(std::string_view cell) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), count);
  if (error == std::errc() && end == cell.data() + cell.size()) return count;
  // Spreadsheets and data frames dress up whole numbers too.
  for (const char mark : {'.', ','}) {
    const auto number = parse_grouped(cell, decimal_mark(cell) == 0 ? mark ^ '.' ^ ',' : mark);
    const auto whole = number && number->is_integer() ? number->to_integer() : std::nullopt;
    if (whole && *whole < UINT32_MAX) return *whole;
  }
  return std::nullopt;
}

TransactionHash parse_hash(std::string_view cell) {
  TransactionHash hash{};
  if (is_null(cell)) return hash;
  if (cell.size() == 66 && (cell[1] | 0x20) == 'x') cell.remove_prefix(2);
  if (cell.size() == 64) {
    uint8_t wrong = 0;
    for (size_t i = 0; i < hash.size(); ++i) {
      const uint8_t high = kHexValues[static_cast<uint8_t>(cell[2 * i])];
      const uint8_t low = kHexValues[static_cast<uint8_t>(cell[2 * i + 1])];
      wrong |= high | low;
      hash[i] = high << 4 | low;
    }
    if (wrong < 16) return hash;
  }
  const std::array<uint64_t, 4> digest = {
      address_key(cell), address_key(cell.substr(cell.size() / 2)), mix(cell.size())};
  std::memcpy(hash.data(), digest.data(), hash.size());
  return hash;
}

bool is_true(std::string_view cell) {
  return is_one_of(cell, {"1", "0x1", "1.0", "true", "t", "yes"});
}

Outcome status_outcome(std::string_view cell) {
  if (is_null(cell) || is_true(cell)) return Outcome::kSucceeded;
  if (starts_with_one_of(cell, {"error(1)", "error in internal"})) return Outcome::kInnerCallFailed;
  if (starts_with_one_of(cell, {"ok", "succe", "suce", "confirmed", "complete", "done", "settled",
                                "final", "mined", "executed"})) {
    return Outcome::kSucceeded;
  }
  const bool failed =
      is_false(cell) ||
      starts_with_one_of(cell, {"error", "fail", "revert", "out of", "out_of", "pending", "dropped",
                                "cancel", "reject", "declined", "invalid", "unsuccessful"});
  return failed ? Outcome::kFailed : Outcome::kUnknown;
}

Outcome error_outcome(std::string_view cell) {
  if (is_false(cell)) return Outcome::kSucceeded;
  const Outcome outcome = is_true(cell) ? Outcome::kFailed : status_outcome(cell);
  return outcome == Outcome::kUnknown ? Outcome::kFailed : outcome;
}

RowType row_type(std::string_view cell) {
  if (cell.empty() || cell == "call") return RowType::kOrdinary;
  if (starts_with_one_of(cell, {"delegate", "callcode", "call_code", "static"})) {
    return RowType::kMovesNothing;
  }
  if (starts_with_one_of(cell, {"reward", "genesis", "synthetic_coinbase"}))
    return RowType::kMinted;
  if (is_one_of(cell, {"erc721", "erc-721", "erc1155", "erc-1155", "trc721", "trc1155", "nft",
                       "bep-721", "bep-1155", "specialnft"})) {
    return RowType::kNft;
  }
  if (is_one_of(cell, {"erc20", "erc-20", "bep20", "bep-20", "trc20"})) return RowType::kToken;
  if (cell == "native") return RowType::kNative;
  if (is_one_of(cell, {"approval", "approve"})) return RowType::kNotATransfer;
  if (cell == "IN") return RowType::kIncoming;
  return cell == "OUT" ? RowType::kOutgoing : RowType::kOrdinary;
}

std::string trace_path(std::string_view cell) {
  std::string path;
  for (size_t i = 0; i < cell.size(); ++i) {
    if (!absl::ascii_isdigit(cell[i])) continue;
    // "create2_0" starts with a name, not with a step.
    if (i > 0 && absl::ascii_isalpha(cell[i - 1])) continue;
    if (!path.empty() && !absl::ascii_isdigit(cell[i - 1])) path += ',';
    path += cell[i];
  }
  return path;
}

}  // namespace chainsift
