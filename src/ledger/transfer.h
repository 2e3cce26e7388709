#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/amount.h"
#include "ledger/time.h"

namespace chainsift {

// Accounts and assets are numbered from 0 within a ledger.
using AccountId = uint32_t;
using AssetId = uint32_t;
constexpr size_t kMaxAccounts = size_t{1} << 31;

constexpr AssetId kNativeAsset = 0;

// A coin or token of the ledger's chain. Amounts of different assets are never added.
struct Asset {
  std::string id = "native";  // Or a token's contract, or its name where the input has no other.
  std::string symbol;         // Free text: never an identity.
  bool base_units = false;    // Its decimals are unknown, so amounts are not in whole tokens.

  // Files may disagree on a symbol. The choice does not depend on their order.
  void offer_symbol(std::string_view other) {
    if (!other.empty() && (symbol.empty() || other < symbol)) symbol = other;
  }
};

using Block = uint32_t;
constexpr Block kNoBlock = UINT32_MAX;

using TransactionHash = std::array<uint8_t, 32>;  // All zero when unknown.
constexpr uint32_t kNoIndex = UINT32_MAX;

enum class TransferKind : uint8_t { kTransaction, kInternal, kToken };

// One movement of one asset. Only its two ends are required.
struct Transfer {
  AccountId from = 0;
  AccountId to = 0;
  AssetId asset = kNativeAsset;
  std::optional<Amount> amount;  // Whole coins.
  Time time = kNoTime;
  Block block = kNoBlock;
  TransactionHash hash{};
  // With the hash, its identity: a transaction's place in its block (or 0), a token transfer's log
  // index, or a digest of a call's trace address. Many exports give none.
  uint32_t index = kNoIndex;
  TransferKind kind = TransferKind::kTransaction;
};

}  // namespace chainsift
