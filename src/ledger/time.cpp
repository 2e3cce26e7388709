#include "ledger/time.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "ledger/amount.h"

namespace chainsift {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

std::optional<Time> checked(int64_t seconds) {
  return seconds >= 0 && seconds < kNoTime ? std::optional<Time>(seconds) : std::nullopt;
}

struct Number {
  int value = 0;
  int digits = 0;
};

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool take(std::string_view word) {
    if (at_end() || absl::ascii_tolower(rest_[0]) != word[0] ||
        !absl::StartsWithIgnoreCase(rest_, word)) {
      return false;
    }
    rest_.remove_prefix(word.size());
    return true;
  }
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  // Newer systems put a no-break space before AM and PM.
  void skip_spaces() {
    while (take(" ") || take("\u202f") || take("\u00a0")) {
    }
  }
  Number number(int most_digits) {
    Number number;
    for (; number.digits < most_digits && !at_end() && absl::ascii_isdigit(rest_[0]);
         ++number.digits, rest_.remove_prefix(1)) {
      number.value = number.value * 10 + (rest_[0] - '0');
    }
    return number;
  }
  // The position from 1 of a name, whole or shortened, or 0.
  int name(std::span<const std::string_view> names) {
    const size_t size = std::ranges::find_if_not(rest_, absl::ascii_isalpha) - rest_.begin();
    for (size_t i = 0; size >= 3 && i < names.size(); ++i) {
      if (!absl::StartsWithIgnoreCase(names[i], rest_.substr(0, size))) continue;
      rest_.remove_prefix(size);
      return static_cast<int>(i) + 1;
    }
    return 0;
  }
  bool at(char c) const { return rest_.starts_with(c); }

 private:
  std::string_view rest_;
};

std::optional<absl::CivilDay> read_date(Cursor& text, DateOrder order) {
  if (text.name(kWeekdays) != 0) text.skip(", ");
  std::array<Number, 3> parts;
  int named_month = -1;
  for (int i = 0; i < 3; ++i) {
    // No convention puts the month first between dots.
    if (i == 1 && text.at('.')) order = DateOrder::kDayFirst;
    if (i > 0) text.skip("-/., ");
    parts[i] = text.number(i > 0 && parts[0].digits == 4 ? 2 : 4);
    if (parts[i].digits == 0) {
      parts[i] = {text.name(kMonths), 2};
      if (parts[i].value == 0 || named_month >= 0 || i == 2) return std::nullopt;
      named_month = i;
    } else if (i < 2) {
      std::ignore = text.take("st") || text.take("nd") || text.take("rd") || text.take("th");
    }
  }
  auto [year, month, day] = parts;
  if (year.digits != 4) {
    std::swap(year, day);
    if (named_month == 0 || (named_month < 0 && order == DateOrder::kMonthFirst)) {
      std::swap(month, day);
    }
    if (year.digits == 2) year = {year.value + (year.value < 70 ? 2000 : 1900), 4};
  }
  const absl::CivilDay date(year.value, month.value, day.value);
  if (year.digits != 4 || date.month() != month.value || date.day() != day.value) return {};
  return date;
}

// Seconds since midnight.
std::optional<int> read_clock(Cursor& text) {
  text.skip(", ");
  std::ignore = text.take("t") || text.take("at ");
  Number hour = text.number(2);
  if (hour.digits == 0) return 0;
  text.take(":");
  const Number minute = text.number(2);
  text.take(":");
  const Number second = text.number(2);
  if (second.digits > 0 && (text.take(".") || text.take(","))) text.skip("0123456789");
  text.skip_spaces();
  const bool afternoon = text.take("pm") || text.take("p.m.");
  if (afternoon || text.take("am") || text.take("a.m.")) {
    if (hour.value > 12) return std::nullopt;
    hour.value = hour.value % 12 + (afternoon ? 12 : 0);
  } else if (minute.digits != 2) {
    return std::nullopt;
  }
  if (hour.value > 23 || minute.value > 59 || second.value > 60) return std::nullopt;
  return (hour.value * 60 + minute.value) * 60 + second.value;
}

// Seconds east of UTC. Names such as CST mean different zones to different people, so are refused.
std::optional<int> read_zone(Cursor& text) {
  const auto take_utc = [&] {
    text.skip_spaces();
    return text.take("z") || text.take("utc") || text.take("gmt") || text.take("+utc") ||
           text.take("(utc)");
  };
  take_utc();
  if (text.at_end()) return 0;
  const bool west = text.take("-");
  if (!west && !text.take("+")) return std::nullopt;
  const Number hours = text.number(2);
  text.take(":");
  const Number minutes = text.number(2);
  take_utc();
  if (!text.at_end() || hours.digits == 0 || hours.value > 14 || minutes.value > 59) return {};
  return (west ? -60 : 60) * (hours.value * 60 + minutes.value);
}

std::optional<Time> from_calendar(std::string_view typed, DateOrder order) {
  Cursor text(typed);
  const auto date = read_date(text, order);
  const auto clock = date ? read_clock(text) : std::nullopt;
  const auto zone = clock ? read_zone(text) : std::nullopt;
  if (!zone) return std::nullopt;
  return checked((*date - absl::CivilDay(1970, 1, 1)) * 86400 + *clock - *zone);
}

std::optional<Time> from_count(uint64_t count) {
  // Below this, milliseconds would fall before 1973; above it, seconds after the year 5000.
  constexpr uint64_t kFinerUnit = 100'000'000'000;
  while (count >= kFinerUnit) count /= 1000;
  return checked(static_cast<int64_t>(count));
}

}  // namespace

std::string format_time(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time), absl::UTCTimeZone());
}

std::optional<Time> parse_time(std::string_view text, DateOrder order) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && end == text.data() + text.size()) {
    const bool like_a_date = (text.size() == 8 || text.size() == 14) && text.starts_with("20");
    const auto date = like_a_date ? from_calendar(text, order) : std::nullopt;
    return date ? date : from_count(count);
  }
  if (const auto number = Amount::parse(text)) {
    const auto whole = number->to_integer();
    return whole ? from_count(*whole) : std::nullopt;
  }
  return from_calendar(text, order);
}

std::optional<Time> parse_time(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  // Someone who types 2020 or 2020-06 means the start of that year or month.
  if (text.starts_with("20") && (text.size() == 4 || (text.size() == 7 && text[4] == '-'))) {
    return from_calendar(std::string(text) + (text.size() == 4 ? "-01-01" : "-01"), {});
  }
  const auto day_first = parse_time(text, DateOrder::kDayFirst);
  const auto month_first = parse_time(text, DateOrder::kMonthFirst);
  if (day_first && month_first && day_first != month_first) return std::nullopt;
  return day_first ? day_first : month_first;
}

std::optional<Time> parse_time_as(std::string_view text, std::string_view pattern) {
  absl::Time time;
  if (!absl::ParseTime(pattern, text, &time, nullptr)) return std::nullopt;
  return checked(absl::ToUnixSeconds(time));
}

}  // namespace chainsift
