#include "ingest/habits.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "ingest/cells.h"

namespace chainsift {
namespace {

constexpr double kDay = 86400;
// Spreadsheets count days from the end of 1899. These are 1970, 2009 and 2064.
constexpr double kSerialEpoch = 25569;
constexpr double kFirstSerial = 39814;
constexpr double kLastSerial = 60000;
// More than there is of most coins, and a speck of dust in wei.
constexpr double kHugeAmount = 1e10;

// When Ethereum reached a block, to within some days.
double ethereum_time_near(double block) {
  static constexpr std::pair<double, double> kKnown[] = {
      {0, 1438269973},   {1e6, 1455404053},    {2e6, 1470173578},   {3e6, 1484475035},
      {4e6, 1499633567}, {4.37e6, 1508131331}, {5e6, 1517319693},   {7e6, 1546466952},
      {9e6, 1574706444}, {1e7, 1588598533},    {1.3e7, 1628632419}, {15537394, 1663224179},
      {2e7, 1717281407}};
  size_t i = 1;
  while (i + 1 < std::size(kKnown) && kKnown[i].first < block) ++i;
  const auto [from, to] = std::pair(kKnown[i - 1], kKnown[i]);
  return std::lerp(from.second, to.second, (block - from.first) / (to.first - from.first));
}

std::optional<int> decimals_of(const std::string& unit) {
  const auto count = parse_count(unit);
  return count && *count <= UINT8_MAX ? std::optional<int>(*count) : unit_decimals(unit);
}

bool is_pattern(const std::string& date_format) { return absl::StrContains(date_format, '%'); }

std::optional<Amount> any_number(std::string_view cell) {
  const auto plain = Amount::parse(cell);
  return plain ? plain : parse_grouped(cell, decimal_mark(cell) == ',' ? ',' : '.');
}

}  // namespace

void Habits::check(const ReadSettings& settings) {
  if (!settings.unit.empty() && !decimals_of(settings.unit)) {
    fail<UsageError>("--unit takes coin, wei, gwei, satoshi, sun or a number of decimals, not {}",
                     quoted_cell(settings.unit));
  }
  const std::string& format = settings.date_format;
  if (!is_pattern(format) && !format.empty() && format != "dmy" && format != "mdy" &&
      format != "unix" && format != "excel") {
    fail<UsageError>(
        "--date-format takes dmy, mdy, unix, excel or a pattern such as "
        "'%d/%m/%Y %H:%M', not {}",
        quoted_cell(format));
  }
}

Habits::Habits(const Layout& layout, char delimiter, const ReadSettings& settings)
    : layout_(layout), settings_(settings), delimiter_(delimiter) {
  if (is_pattern(settings.date_format)) {
    // Abseil's %Y takes every digit that follows, as in 20210418.
    pattern_ = absl::StrReplaceAll(settings.date_format, {{"%Y", "%E4Y"}});
  }
  const auto stated =
      settings.unit.empty() ? unit_decimals(layout.unit) : decimals_of(settings.unit);
  state_unit(layout.format->has(kLoose) ? stated : std::nullopt);
}

void Habits::state_unit(std::optional<int> stated) {
  const Format& format = *layout_.format;
  unit_is_stated_ = stated.has_value();
  decimals_ = stated.value_or(format.decimals);
  base_units_ = stated ? layout_.has(kDecimals) && *stated > 0
                       : format.decimals > 0 || (format.has(kLoose) && layout_.has(kDecimals));
}

void Habits::observe_amount(std::string_view cell) {
  const auto [number, unit] = split_unit(cell);
  const auto value = any_number(number);
  if (!value) return;
  const char mark = decimal_mark(number);
  points_ |= mark == '.';
  commas_ |= mark == ',';
  const size_t separator = number.find_first_of(".,");
  if (mark == 0 && separator != std::string_view::npos) {
    if (doubtful_number_.empty() || number[separator] == ',') doubtful_number_ = number;
  }
  if (!value->is_integer() || !unit.empty()) {
    ++fractions_;
  } else if (*value != Amount()) {
    // Nobody writes whole coins in hex.
    const bool huge = value->to_double() >= kHugeAmount || number.starts_with("0x");
    ++(huge ? huge_integers_ : small_integers_);
  }
}

void Habits::observe_time(std::string_view cell, std::string_view block) {
  if (is_null(cell) || !pattern_.empty()) return;
  if (const auto number = any_number(cell)) {
    const double days = number->to_double();
    ++times_;
    if (cell.size() <= 11 && absl::StrContains(cell, "E+")) rounded_time_ = cell;
    serial_times_ += days >= kFirstSerial && days < kLastSerial;
    fractional_serials_ |= !number->is_integer();
    return;
  }
  const auto by_day = parse_time(cell, DateOrder::kDayFirst);
  const auto by_month = parse_time(cell, DateOrder::kMonthFirst);
  if (by_day == by_month) return;
  bool day_fits = by_day.has_value();
  bool month_fits = by_month.has_value();
  if (day_fits && month_fits) {
    doubtful_date_ = true;
    // The two readings are at least 27 days apart, so an Ethereum block's number can tell.
    const auto number =
        layout_.format->family == ChainFamily::kEvm ? parse_count(block) : std::nullopt;
    if (!number) return;
    day_fits = std::abs(*by_day - ethereum_time_near(*number)) < 8 * kDay;
    month_fits = std::abs(*by_month - ethereum_time_near(*number)) < 8 * kDay;
  }
  day_first_ |= day_fits;
  month_first_ |= month_fits;
}

bool Habits::undecided() const {
  return (doubtful_date_ && !date_order()) ||
         (!doubtful_number_.empty() && mark_for(doubtful_number_) == 0);
}

std::optional<std::string> Habits::settle_unit(bool evm_addresses) {
  const Format& format = *layout_.format;
  if (unit_is_stated_ || format.role != Role::kTransfer || layout_.has(kTokenValue)) return {};
  if (format.decimals > 0) {
    if (fractions_ == 0) return std::nullopt;
    // Someone has converted this export's amounts, so the flag is meant for it too.
    if (!settings_.unit.empty()) {
      state_unit(decimals_of(settings_.unit));
      return std::nullopt;
    }
    return "its column names are those of an export in base units (wei), but some amounts have "
           "fractions; say which they are with --unit coin or --unit wei";
  }
  if (!format.has(kLoose)) return std::nullopt;
  if (fractions_ > 0) base_units_ = false;
  if (base_units_) decimals_ = 18;
  if (base_units_ || !evm_addresses || fractions_ > 0 || huge_integers_ == 0 ||
      huge_integers_ < small_integers_) {
    return std::nullopt;
  }
  return "its amounts are very large whole numbers, which may be wei or whole coins; say which "
         "with --unit wei or --unit coin";
}

std::optional<std::string> Habits::time_problem() const {
  if (rounded_time_.empty() || layout_.spare_time.empty()) return std::nullopt;
  return fmt::format(
      "a spreadsheet has rounded its times, as in {}; read its other times with --columns "
      "'timestamp={}'",
      rounded_time_, printable(layout_.spare_time));
}

std::string Habits::doubt() const {
  if (!rounded_time_.empty()) {
    return fmt::format("a spreadsheet has rounded its times, as in {}; use the original export",
                       rounded_time_);
  }
  const Format& format = *layout_.format;
  if (format.has(kLoose) && format.decimals > 0 && !unit_is_stated_ && !layout_.has(kToken) &&
      small_integers_ > 0 && huge_integers_ == 0) {
    return "its amounts were read as wei, as its column names suggest, but all are tiny; if they "
           "are whole coins, give --unit coin";
  }
  if (format.decimals > 0 && decimals_ == 0 && fractions_ == 0 &&
      huge_integers_ > small_integers_) {
    return "its amounts were read as whole coins, but look like wei; read apart the files whose "
           "units differ";
  }
  return "";
}

char Habits::mark_for(std::string_view number) const {
  if (const char own = decimal_mark(number); own != 0) return own;
  const size_t separator = number.find_first_of(".,");
  if (separator == std::string_view::npos) return '.';
  if (!settings_.decimal_mark.empty()) return settings_.decimal_mark == "comma" ? ',' : '.';
  if (points_ != commas_) return points_ ? '.' : ',';
  if (points_) return 0;
  const bool exported = layout_.format != &plain_table();
  if (delimiter_ != ';') return number[separator] == '.' || exported ? '.' : 0;
  return number[separator] == ',' && !exported ? ',' : 0;
}

Amount Habits::amount(Field field, std::string_view cell, std::string_view& unit) const {
  if (!commas_ && (points_ || delimiter_ != ';') && settings_.decimal_mark.empty()) {
    if (const auto plain = Amount::parse(cell)) return *plain;
  }
  const Quantity quantity = split_unit(cell);
  unit = quantity.unit;
  const char mark = mark_for(quantity.number);
  if (const auto number = parse_grouped(quantity.number, mark == 0 ? '.' : mark)) {
    if (mark != 0) return *number;
    throw BadCell{field,
                  "may have a decimal mark or a mark of thousands; say which the file "
                  "uses with --decimal-mark point or --decimal-mark comma"};
  }
  if (cell.starts_with('-') && any_number(quantity.number.substr(1)) == Amount()) return {};
  throw BadCell{field, cell.starts_with('-')
                           ? "is negative; give each transfer's size, with its sender under from"
                           : "is not an amount of up to 256 bits; correct it or leave it empty"};
}

uint64_t Habits::satoshi(std::string_view cell) const {
  std::string_view unit;
  const Amount units = amount(kValue, cell, unit).scaled(8 - decimals_);
  if (const auto whole = units.to_integer(); whole && units.is_integer()) return *whole;
  // AWS's doubles may lie a hair off a whole satoshi.
  if (const auto tenths = units.scaled(1).to_integer(); tenths && decimals_ == 0) {
    return (*tenths / 5 + 1) / 2;
  }
  throw BadCell{kValue, "is not a number of satoshi; export the file again"};
}

std::optional<DateOrder> Habits::date_order() const {
  if (settings_.date_format == "dmy") return DateOrder::kDayFirst;
  if (settings_.date_format == "mdy") return DateOrder::kMonthFirst;
  if (day_first_ == month_first_) return std::nullopt;
  return day_first_ ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

bool Habits::serial_dates() const {
  if (!settings_.date_format.empty()) return settings_.date_format == "excel";
  return delimiter_ != 0 && times_ > 0 && serial_times_ == times_;
}

Time Habits::time(std::string_view cell) const {
  const auto refuse = [](const char* problem) { return BadCell{kTimestamp, problem}; };
  if (!pattern_.empty()) {
    if (const auto time = parse_time_as(cell, pattern_)) return *time;
    // Other files of the same run may need no pattern.
    if (const auto time = parse_time(cell)) return *time;
    throw refuse("does not fit the pattern of --date-format");
  }
  if (const auto days = serial_dates() ? any_number(cell) : std::nullopt;
      days && days->to_double() >= kSerialEpoch && days->to_double() < kLastSerial) {
    if (settings_.date_format.empty() && !fractional_serials_ &&
        !absl::StrContainsIgnoreCase(layout_.names[kTimestamp], "date")) {
      throw refuse(
          "may be a spreadsheet's day number or Unix seconds; say which with "
          "--date-format excel or --date-format unix");
    }
    return std::llround((days->to_double() - kSerialEpoch) * kDay);
  }
  const auto order = date_order();
  const auto time = parse_time(cell, order.value_or(DateOrder::kDayFirst));
  // Only a date that starts with one or two digits can be read in two ways.
  const bool one_way =
      cell.size() > 2 && absl::ascii_isdigit(cell[1]) && absl::ascii_isdigit(cell[2]);
  if (time && (order || one_way)) return *time;
  if (const auto other = order ? std::nullopt : parse_time(cell, DateOrder::kMonthFirst)) {
    if (!time || time == other) return *other;
    throw refuse(
        "may have the day or the month first; say which with --date-format dmy or "
        "--date-format mdy");
  }
  if (time) return *time;
  if (const auto number = any_number(cell)) {
    if (const auto count = parse_time(number->to_string(), {})) return *count;
  }
  throw refuse(
      "is not a time from 1970 to 2105 written like the others; correct it, or give its "
      "pattern with --date-format");
}

}  // namespace chainsift
