#include "ingest/layout.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "base/text.h"
#include "ingest/cells.h"

namespace chainsift {
namespace {

using Keys = std::vector<std::string_view>;

std::optional<Field> field_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Field> kOtherNames[] = {
      {"sender", kFrom},    {"receiver", kTo},    {"amount", kValue},
      {"time", kTimestamp}, {"date", kTimestamp}, {"asset", kSymbol}};
  for (const auto& [other, field] : kOtherNames) {
    if (name == other) return field;
  }
  const auto found = std::ranges::find(kFieldNames, name);
  if (found == kFieldNames.end()) return std::nullopt;
  return static_cast<Field>(found - kFieldNames.begin());
}

// A row of the table of formats, taken apart.
struct Pattern {
  explicit Pattern(const Format& row) : format(&row) {
    for (const std::string_view sign : absl::StrSplit(row.signs, ' ', absl::SkipEmpty())) {
      signs.push_back(absl::StrSplit(sign, '|'));
    }
    for (const std::string_view columns : {kUsualColumns, row.columns}) {
      for (const std::string_view pair : absl::StrSplit(columns, ' ', absl::SkipEmpty())) {
        const size_t mark = pair.find('=');
        keys[field_named(pair.substr(0, mark)).value()] =
            absl::StrSplit(pair.substr(mark + 1), '|', absl::SkipEmpty());
      }
    }
  }

  const Format* format;
  std::vector<Keys> signs;
  std::array<Keys, kFieldCount> keys;
};

// A header's columns by key. A note in brackets, or a unit after "value", is set aside.
class Columns {
 public:
  explicit Columns(const Header& header) : header_(header), notes_(header.names.size()) {
    for (size_t i = 0; i < header.names.size(); ++i) {
      const std::string typed =
          absl::StrReplaceAll(header.names[i], {{"\uff08", "("}, {"\uff09", ")"}});
      std::string_view name = typed;
      const size_t bracket = name.find_first_of("([");
      if (bracket != 0 && bracket != std::string_view::npos) {
        const std::string_view rest = name.substr(bracket + 1);
        notes_[i] = trimmed(rest.substr(0, rest.find_first_of(")]")));
        name = name.substr(0, bracket);
      }
      std::string key = column_key(name);
      for (const std::string_view stem : {"value", "amount"}) {
        if (!key.starts_with(stem)) continue;
        const std::string unit = notes_[i].empty() ? key.substr(stem.size()) : notes_[i];
        if (is_money(unit)) {
          key = "";
        } else if (unit_decimals(unit) && (key == stem || notes_[i].empty())) {
          if (with_unit_ == Layout::kAbsent) with_unit_ = static_cast<int>(i);
          notes_[i] = unit;
        }
      }
      const auto [at, added] = places_.try_emplace(key, static_cast<int>(i));
      if (!added && header.names[at->second] == header.names[i]) doubled_.push_back(at->second);
    }
  }

  int find(const Keys& keys) const {
    for (const std::string_view key : keys) {
      if (const auto found = places_.find(key); found != places_.end()) return found->second;
    }
    return Layout::kAbsent;
  }

  int find_as_typed(const std::string& name) const {
    const std::string key = column_key(name);
    for (size_t i = 0; i < header_.names.size(); ++i) {
      if (!key.empty() && column_key(header_.names[i]) == key) return static_cast<int>(i);
    }
    return Layout::kAbsent;
  }

  int with_unit() const { return with_unit_; }
  const std::string& note(int column) const { return notes_[column]; }
  bool doubled(int column) const { return std::ranges::count(doubled_, column) > 0; }

 private:
  static bool is_money(const std::string& unit) {
    const std::string key = column_key(unit);
    return key == "usd" || key == "eur" || key == "gbp" || unit == "$";
  }

  const Header& header_;
  std::vector<std::string> notes_;
  absl::flat_hash_map<std::string, int> places_;
  std::vector<int> doubled_;
  int with_unit_ = Layout::kAbsent;
};

std::optional<Layout> fit(const Pattern& pattern, const Header& header, const Columns& columns,
                          const ColumnChoices& choices) {
  const auto present = [&](const Keys& keys) { return columns.find(keys) != Layout::kAbsent; };
  if (!std::ranges::all_of(pattern.signs, present)) return std::nullopt;
  const Format& format = *pattern.format;
  // Lists cannot be opened in a CSV cell.
  if (format.role == Role::kSpend && header.delimiter != 0) return std::nullopt;

  Layout layout{&format};
  for (size_t f = 0; f < kFieldCount; ++f) layout.column[f] = columns.find(pattern.keys[f]);
  layout.column[kClock] = Layout::kAbsent;
  if (layout.has(kTimestamp) && layout.column[kTimestamp] == columns.find({"date", "dateutc"})) {
    layout.column[kClock] = columns.find({"time", "timeutc"});
  }
  const bool plain = &format == &plain_table();
  if (plain && columns.with_unit() != Layout::kAbsent) layout.column[kValue] = columns.with_unit();
  for (size_t f = 0; f < kFieldCount && format.role == Role::kTransfer; ++f) {
    const auto& name = choices.name(static_cast<Field>(f));
    const int column = name ? columns.find_as_typed(*name) : Layout::kAbsent;
    if (name && (name->empty() || column != Layout::kAbsent)) layout.column[f] = column;
    if (column != Layout::kAbsent && f == kTimestamp) layout.column[kClock] = Layout::kAbsent;
  }

  const bool has_ends = layout.has(kFrom) && layout.has(kTo);
  if (format.role == Role::kTransfer) {
    if (!has_ends && (plain || !header.sparse)) return std::nullopt;
    // A user's table that names its assets is not an export of the coin alone.
    const bool names_assets =
        layout.has(kToken) ||
        present({"asset", "token", "symbol", "currency", "tokenaddress", "tokensymbol", "tokenname",
                 "tokendecimal", "tokendecimals", "tokencontract", "logindex"});
    if (format.has(kLoose) && pattern.keys[kToken].empty() && names_assets) return std::nullopt;
  } else if (has_ends && layout.has(kValue)) {
    return std::nullopt;
  }
  return layout;
}

}  // namespace

ColumnChoices::ColumnChoices(const std::vector<std::string>& pairs) {
  // The option may be given once with commas, or several times.
  const std::string all = absl::StrJoin(pairs, ",");
  for (const std::string_view pair : absl::StrSplit(all, ',', absl::SkipWhitespace())) {
    const size_t mark = pair.find('=');
    const auto field = field_named(absl::AsciiStrToLower(trimmed(pair.substr(0, mark))));
    if (!field || mark == std::string::npos) {
      fail<UsageError>(
          "--columns takes pairs such as from=Payer,to=Payee, not {}; the fields are {}",
          quoted_cell(pair), absl::StrJoin(kFieldNames, ", "));
    }
    names_[*field] = trimmed(pair.substr(mark + 1));
  }
}

void ColumnChoices::check_all_found() const {
  for (size_t f = 0; f < kFieldCount; ++f) {
    if (names_[f] && !names_[f]->empty() && (found_ >> f & 1) == 0) {
      fail("--columns names {} for {}, but no input has such a column", quoted_cell(*names_[f]),
           kFieldNames[f]);
    }
  }
}

std::string Layout::describe() const {
  std::vector<std::string> pairs;
  for (size_t f = 0; f < kFieldCount; ++f) {
    if (column[f] != kAbsent) pairs.push_back(fmt::format("{}={}", kFieldNames[f], names[f]));
  }
  return absl::StrJoin(pairs, ", ");
}

std::optional<Layout> find_layout(const Header& header, const ColumnChoices& choices,
                                  const std::string& file) {
  static const std::vector<Pattern> patterns(formats().begin(), formats().end());
  const Columns columns(header);
  for (const Pattern& pattern : patterns) {
    auto layout = fit(pattern, header, columns, choices);
    if (!layout) continue;
    for (size_t f = 0; f < kFieldCount; ++f) {
      const int column = layout->column[f];
      if (column == Layout::kAbsent) continue;
      layout->names[f] = header.names[column];
      if (columns.doubled(column)) {
        fail("{} has two columns named {}; rename or remove one", file,
             quoted_cell(header.names[column]));
      }
      const auto& chosen = choices.name(static_cast<Field>(f));
      if (chosen && columns.find_as_typed(*chosen) == column) choices.mark_found(Field(f));
    }
    if (layout->has(kValue)) layout->unit = columns.note(layout->column[kValue]);
    if (layout->has(kTimestamp)) {
      const std::string& note = columns.note(layout->column[kTimestamp]);
      if (note.size() > 3 && (note.starts_with("UTC") || note.starts_with("GMT")))
        layout->zone = note;
      const int spare = columns.find({"datetime", "datetimeutc"});
      if (spare != Layout::kAbsent && spare != layout->column[kTimestamp]) {
        layout->spare_time = header.names[spare];
      }
    }
    layout->sparse = header.sparse;
    layout->nested = header.sparse && header.names.front().starts_with("parent.");
    return layout;
  }
  return std::nullopt;
}

}  // namespace chainsift
