#pragma once

#include <span>
#include <string>
#include <vector>

#include "ledger/ledger.h"

namespace chainsift {

// Those that the accounts really dealt with, by their share of what the accounts moved, largest
// first. Anyone can plant a transfer in a history, so poisoning, dust and tokens that the account
// never used bring in no one.
std::vector<std::string> real_counterparties(const Ledger& ledger,
                                             std::span<const std::string> addresses);

}  // namespace chainsift
