#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ledger/chain.h"
#include "ledger/transfer.h"

namespace chainsift {

// What a column can mean.
enum Field : uint8_t {
  kFrom,
  kTo,
  kValue,
  kValueOut,    // Etherscan puts what an account sent apart from what it received.
  kTokenValue,  // In whole tokens, beside a column for the coin.
  kTimestamp,
  kClock,  // The time of day, where the date has a column of its own.
  kBlock,
  kHash,
  kPosition,  // Of the transaction in its block.
  kIndex,
  kTracePath,
  kCreated,
  kToken,
  kSymbol,
  kDecimals,
  kNftId,
  kIsNft,
  kStatus,   // 1 or true for success.
  kFailure,  // 1, true or a reason for failure.
  kType,
  kCallType,
  kCoinbase,
  kTopics,
  kChain,
  kFieldCount
};

// As formats and --columns spell them.
constexpr std::array<std::string_view, kFieldCount> kFieldNames = {
    "from",      "to",       "value",    "value-out", "token-value", "timestamp", "clock",
    "block",     "hash",     "position", "index",     "trace",       "created",   "token",
    "symbol",    "decimals", "nft-id",   "is-nft",    "status",      "error",     "type",
    "call-type", "coinbase", "topics",   "chain"};

// What a row is.
enum class Role : uint8_t {
  kTransfer,
  kLog,      // An event, which is a transfer if its first topic says so.
  kBlock,    // Gives a time.
  kReceipt,  // Gives a status, and the contract that was created.
  kToken,    // Gives a token's decimals or kind.
  kSpend,    // A Bitcoin-like transaction, with lists of the next two.
  kInput,
  kOutput,
  kOther,
};

enum Trait : uint16_t {
  kOnePerHash = 1 << 0,     // Each row is a whole transaction.
  kTraces = 1 << 1,         // A row with no trace address is the transaction itself.
  kOfAccount = 1 << 2,      // Exported for one account, which is in every row.
  kPage = 1 << 3,           // One page of a longer list.
  kLoose = 1 << 4,          // Users' own tables take these names too, so the unit is checked.
  kBareHex = 1 << 5,        // Addresses may lack their 0x.
  kHidesFailures = 1 << 6,  // Without a status column, failed rows are there and look like others.
  kMixesNfts = 1 << 7,      // An NFT's id may stand where an amount would.
};

struct Format {
  std::string_view name;
  // Column keys that must all be there. A bar separates alternatives.
  std::string_view signs;
  // "field=key|key ...", beyond or in place of kUsualColumns. "field=" reads none.
  std::string_view columns;
  // Of the native coin. With 0, tokens too are in whole units; otherwise they are in base units.
  int decimals = 18;
  TransferKind kind = TransferKind::kTransaction;
  uint16_t traits = 0;
  std::array<uint32_t, 3> row_caps{};
  std::optional<ChainFamily> family = ChainFamily::kEvm;
  Role role = Role::kTransfer;
  std::array<std::string_view, 2> lists{};

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// The names that mean the same in every format.
extern const std::string_view kUsualColumns;

// The first that fits a header is its format. The last is any table with a sender and a receiver.
std::span<const Format> formats();
inline const Format& plain_table() { return formats().back(); }

}  // namespace chainsift
