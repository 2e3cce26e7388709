#pragma once

#include "features/family.h"

namespace chainsift {

// Patterns that money can follow in time: fans, cycles, scatter-gather and peel chains.
FamilyPtr motif_family();

// A path runs only through accounts with at most this many transfers, which bounds its cost.
constexpr uint64_t kMotifTransfers = 64;
// Each hop leaves within this many seconds of the one before. Fans last as long.
constexpr uint32_t kMotifWindow = 30 * 86400;

}  // namespace chainsift
