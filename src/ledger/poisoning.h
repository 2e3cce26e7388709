#pragma once

#include <cstdint>
#include <string_view>

#include "ledger/transfer.h"

namespace chainsift {

// A transfer's place: ledger.segments()[segment], at `row`.
struct LedgerRow {
  uint32_t segment;
  uint32_t row;

  auto operator<=>(const LedgerRow&) const = default;
};

enum class Bait : uint32_t { kZeroValue, kDust, kFakeToken };
// "zero-value", "dust" or "fake-token"
std::string_view bait_name(Bait bait);

// A worthless transfer, in either direction, that plants a look-alike address in an account's
// history, in the hope that its owner copies it. docs/poisoning.md has the rules.
struct Poisoning {
  LedgerRow row;
  AccountId target;
  AccountId poisoner;
  AccountId imitated;  // One of the target's real counterparties, or the target itself.
  Bait bait;

  auto operator<=>(const Poisoning&) const = default;
};

struct PoisoningCounts {
  uint32_t as_target;
  uint32_t as_poisoner;
};

}  // namespace chainsift
