#include "ingest/typed_rows.h"

#include <charconv>
#include <cmath>

#include "ingest/cells.h"

namespace chainsift {
namespace {

constexpr double kLargestAmount = 1e60;

// The shortest decimal that gives the double back. Up to 15 digits, only one decimal does.
Amount amount_of(double value) {
  static constexpr std::pair<int, double> kScales[] = {{9, 1e9}, {18, 1e18}};
  for (const auto& [decimals, scale] : kScales) {
    if (value * scale >= 1e15) break;
    const auto digits = static_cast<int64_t>(value * scale + 0.5);  // NOLINT: it is checked.
    if (static_cast<double>(digits) / scale == value) return Amount(digits, -decimals);
  }
  std::array<char, 32> text;
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific)
          .ptr;
  return *Amount::parse(std::string_view(text.data(), end));
}

// kNoTime for a count that might be a date such as 20210408, or is no time at all.
Time time_of(int64_t count) {
  if (count >= 100'000'000'000) count /= 1000;
  const bool plain = count >= 0 && count < kNoTime && (count < 20'000'000 || count >= 21'000'000);
  return plain ? static_cast<Time>(count) : kNoTime;
}

bool are_plain_names(const TypedColumn& column, std::string_view heading) {
  return !column.words.empty() && std::ranges::none_of(column.words, [&](std::string_view word) {
    return is_null(word) || word.size() > kMaxNameBytes || word == heading || word == "GENESIS" ||
           word == "Contract Creation" || name_in(word).size() != word.size() || word[0] == '\\';
  });
}

std::vector<AccountId> accounts_of(const TypedColumn& column, Draft& draft) {
  std::vector<AccountId> accounts(column.words.size());
  draft.accounts(column.words, accounts);
  if (column.codes.empty()) return accounts;
  std::vector<AccountId> by_row(column.codes.size());
  std::ranges::transform(column.codes, by_row.begin(), [&](uint32_t c) { return accounts[c]; });
  return by_row;
}

}  // namespace

bool is_bare_table(const TableContext& table) {
  const Layout& layout = table.layout;
  const auto columns = kFieldCount - std::ranges::count(layout.column, Layout::kAbsent);
  return layout.format == &plain_table() && table.token.empty() && table.habits.takes_as_is() &&
         columns == 2 + layout.has(kValue) + layout.has(kTimestamp);
}

bool read_typed_rows(const TableContext& table, const TypedBatch& batch, Harvest& harvest) {
  const Layout& layout = table.layout;
  const TypedColumn none;
  const TypedColumn& values = layout.has(kValue) ? batch.columns[2] : none;
  const TypedColumn& times = layout.has(kTimestamp) ? batch.columns.back() : none;
  const auto time_at = [&](size_t row) {
    return time_of(times.divisor == 1 ? times.integers[row] : times.integers[row] / times.divisor);
  };
  const auto is_amount = [](double value) { return value >= 0 && value < kLargestAmount; };
  if ((layout.has(kValue) && values.doubles.empty()) ||
      (layout.has(kTimestamp) && times.integers.empty()) ||
      !std::ranges::all_of(values.doubles, is_amount) ||
      !are_plain_names(batch.columns[0], layout.names[kFrom]) ||
      !are_plain_names(batch.columns[1], layout.names[kTo])) {
    return false;
  }
  for (size_t row = 0; row < times.integers.size(); ++row) {
    if (time_at(row) == kNoTime) return false;
  }

  harvest.start_run(table.source);
  const std::vector<AccountId> from = accounts_of(batch.columns[0], harvest.draft);
  const std::vector<AccountId> to = accounts_of(batch.columns[1], harvest.draft);
  Transfer transfer;
  for (size_t row = 0; row < batch.rows; ++row) {
    transfer.from = from[row];
    transfer.to = to[row];
    if (!values.doubles.empty()) transfer.amount = amount_of(values.doubles[row]);
    if (!times.integers.empty()) transfer.time = time_at(row);
    harvest.draft.add(transfer);
  }
  const std::scoped_lock lock(table.source.mutex);
  table.source.rows += batch.rows;
  return true;
}

}  // namespace chainsift
