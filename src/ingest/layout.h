#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "ingest/files/table.h"
#include "ingest/formats.h"

namespace chainsift {

// The user's --columns.
class ColumnChoices {
 public:
  explicit ColumnChoices(const std::vector<std::string>& pairs);

  const std::optional<std::string>& name(Field field) const { return names_[field]; }
  void mark_found(Field field) const { found_ |= 1U << field; }
  // A misspelt name must not pass in silence.
  void check_all_found() const;

 private:
  std::array<std::optional<std::string>, kFieldCount> names_;
  mutable std::atomic<uint32_t> found_ = 0;
};

// Where a header has each field.
struct Layout {
  static constexpr int kAbsent = -1;

  const Format* format = nullptr;
  std::array<int, kFieldCount> column{};
  std::array<std::string, kFieldCount> names;
  std::string unit;        // From a name such as "Value_IN(ETH)" or "amount_wei".
  std::string zone;        // From a name such as "Date (UTC+2)".
  std::string spare_time;  // The name of a second column of times.
  bool nested = false;     // Its rows are in a list of another row.
  bool sparse = false;     // A column with no value may be absent.

  bool has(Field field) const { return column[field] != kAbsent; }
  // "from=Payer, to=Payee"
  std::string describe() const;
};

std::optional<Layout> find_layout(const Header& header, const ColumnChoices& choices,
                                  const std::string& file);

}  // namespace chainsift
