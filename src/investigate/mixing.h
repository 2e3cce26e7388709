#pragma once

#include <span>
#include <vector>

#include "ledger/graph.h"

namespace chainsift {

enum class Direction : uint8_t { kForward, kBackward };

// Which of an account's receipts paid for which of its spends.
enum class Rule : uint8_t {
  kHaircut,  // Each spend takes the same share of all that is held.
  kFifo,     // Each spend takes the oldest money that is held.
};

// The traced part of one transfer in an account's history. It lies evenly through the transfer.
struct Portion {
  uint32_t event;
  double amount;
  uint32_t tag;  // The caller's.
};

inline bool moves_money(const Event& event, AccountId account) {
  return event.amount > 0 && event.other != account;
}

// Forward, from portions of receipts to the spends that they paid for; backward, the other way.
// Each result has the tag of the portion that gave it most. Whatever is missing from their sum is
// still held (forward), or was spent beyond all known receipts (backward).
std::vector<Portion> pass_through(std::span<const Event> history, AccountId account,
                                  std::span<const Portion> entering, Direction direction,
                                  Rule rule);

}  // namespace chainsift
