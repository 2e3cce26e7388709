#pragma once

#include <algorithm>

#include "base/parallel.h"
#include "features/workspace.h"

namespace chainsift {

// Fills a row from left to right. Token amounts can pass a float's range, so values are capped.
class RowWriter {
 public:
  explicit RowWriter(std::span<float> row) : next_(row.data()) {}
  void add(double value) { *next_++ = static_cast<float>(std::clamp(value, -1e37, 1e37)); }

 private:
  float* next_;
};

// Calls describe(account, row) for each account, on all threads.
template <class Describe>
Matrix row_by_row(std::span<const AccountId> accounts, size_t width, Describe describe) {
  Matrix rows(accounts.size(), width);
  parallel_for(accounts.size(), 256, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) describe(accounts[i], rows.row(i));
  });
  return rows;
}

}  // namespace chainsift
