#pragma once

#include "ingest/habits.h"
#include "ingest/harvest.h"

namespace chainsift {

constexpr size_t kMaxNameBytes = 1024;

// The cells of a batch by what they mean.
class Rows {
 public:
  Rows(const Layout& layout, const Batch& batch) : size_(batch.size()) {
    for (size_t f = 0, next = 0; f < kFieldCount; ++f) {
      if (layout.has(static_cast<Field>(f))) columns_[f] = batch.columns[next++].data();
    }
  }

  size_t size() const { return size_; }
  // Empty where the table has no such column.
  std::string_view at(Field field, size_t row) const {
    return columns_[field] == nullptr ? std::string_view() : columns_[field][row];
  }

 private:
  std::array<const std::string_view*, kFieldCount> columns_{};
  size_t size_;
};

// What the rows of one table share.
struct TableContext {
  const Layout& layout;
  const Habits& habits;
  Source& source;
  const std::string& only_chain;  // Rows that name another are skipped.
  const std::string& token;       // For a table of one token that does not name it.
};

// Turns rows into transfers and facts. Every row is added, counted as skipped, or refused.
void read_rows(const TableContext& table, const Batch& batch, Harvest& harvest);

}  // namespace chainsift
