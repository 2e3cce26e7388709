#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ingest/layout.h"
#include "ingest/read_ledger.h"

namespace chainsift {

// A cell cannot be read. Whoever knows the file and the row adds them to the message.
struct BadCell {
  Field field;
  std::string problem;
};

// How one table writes its amounts and times. It learns that from the user's settings and from
// the cells that leave no doubt, and refuses a cell that could still mean two things.
class Habits {
 public:
  Habits(const Layout& layout, char delimiter, const ReadSettings& settings);
  // Throws UsageError.
  static void check(const ReadSettings& settings);

  void observe_amount(std::string_view cell);
  void observe_time(std::string_view cell, std::string_view block);
  // Whether some cell that it saw needs more evidence.
  bool undecided() const;
  // Call after observing. Returns what is wrong with the unit, if anything.
  std::optional<std::string> settle_unit(bool evm_addresses);

  // Why its times cannot be used, where it has better ones.
  std::optional<std::string> time_problem() const;

  // What the user should check, if anything.
  std::string doubt() const;

  // Whether a stored number needs no unit or pattern applied.
  bool takes_as_is() const {
    return decimals_ == 0 && settings_.date_format.empty() && settings_.decimal_mark.empty();
  }
  // Of the native coin's amounts as written.
  int decimals() const { return decimals_; }
  // Whether tokens' amounts have their decimals still to be applied.
  bool tokens_in_base_units() const { return base_units_; }

  // The number as written, and any unit after it. Throws BadCell.
  Amount amount(Field field, std::string_view cell, std::string_view& unit) const;
  uint64_t satoshi(std::string_view cell) const;
  Time time(std::string_view cell) const;

 private:
  void state_unit(std::optional<int> stated);
  char mark_for(std::string_view number) const;
  std::optional<DateOrder> date_order() const;
  bool serial_dates() const;

  const Layout& layout_;
  const ReadSettings& settings_;
  char delimiter_;
  std::string pattern_;  // Of --date-format, if it is one.
  int decimals_ = 0;
  bool base_units_ = false;
  bool unit_is_stated_ = false;

  bool points_ = false;
  bool commas_ = false;
  std::string doubtful_number_;
  size_t fractions_ = 0;
  size_t huge_integers_ = 0;
  size_t small_integers_ = 0;

  bool day_first_ = false;
  bool month_first_ = false;
  bool doubtful_date_ = false;
  size_t times_ = 0;
  size_t serial_times_ = 0;
  bool fractional_serials_ = false;
  std::string rounded_time_;
};

}  // namespace chainsift
