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

// How many accounts a thread takes at a time. A few may all be hubs, so they are dealt out singly.
inline size_t accounts_a_piece(size_t accounts) {
  return accounts <= 1024 && thread_count() > 1 ? 1 + accounts / 256 : 256;
}

// Calls describe(account, row) for each account, on all threads.
template <class Describe>
Matrix row_by_row(std::span<const AccountId> accounts, size_t width, Describe describe) {
  Matrix rows(accounts.size(), width);
  parallel_for(accounts.size(), accounts_a_piece(accounts.size()), [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) describe(accounts[i], rows.row(i));
  });
  return rows;
}

// The same for a description that reads of each counterparty. Those lie anywhere in memory, so each
// prefetch(counterparty) in turn is first called for many of them in a row, and the waits overlap.
template <class Describe, class... Prefetch>
Matrix row_by_row(const Graph& graph, std::span<const AccountId> accounts, size_t width,
                  Describe describe, Prefetch... prefetch) {
  constexpr size_t kAtOnce = 256;
  constexpr size_t kMostCached = 1 << 16;
  Matrix rows(accounts.size(), width);
  parallel_for(accounts.size(), accounts_a_piece(accounts.size()), [&](size_t begin, size_t end) {
    std::vector<AccountId> parties;
    for (size_t i = begin, ahead = begin; i < end; parties.clear()) {
      for (; ahead < end && parties.size() < kAtOnce; ++ahead) {
        const std::span<const Neighbour> neighbours = graph.neighbours(accounts[ahead]);
        for (const Neighbour& party : neighbours.first(std::min(neighbours.size(), kMostCached))) {
          parties.push_back(party.account);
        }
      }
      (std::ranges::for_each(parties, prefetch), ...);
      for (; i < ahead; ++i) describe(accounts[i], rows.row(i));
    }
  });
  return rows;
}

}  // namespace chainsift
