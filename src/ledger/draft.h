#pragma once

#include <string_view>

#include "ledger/transfer.h"

namespace chainsift {

// Transfers on their way into a ledger. Each thread fills a draft of its own, whose account and
// asset numbers hold only within it.
class Draft {
 public:
  AccountId account(std::string_view typed_address);
  AssetId asset(const Asset& asset);
  void add(const Transfer& transfer);
};

}  // namespace chainsift
