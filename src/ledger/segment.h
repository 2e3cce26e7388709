#pragma once

#include <cstdint>

#include "base/column.h"
#include "ledger/transfer.h"

namespace chainsift {

// Transfers that joined the ledger together, and the accounts first met in them. It never changes,
// and is all plain columns, so that it can be mapped from a file. Row order carries no meaning.
struct Segment {
  // The new accounts are first_account onwards, in the order of their address_key.
  AccountId first_account = 0;
  Column<uint64_t> account_keys;
  Column<uint64_t> address_ends;
  Column<char> address_bytes;

  // Hot columns, which features read. Each has a value for every transfer.
  Column<AccountId> from;
  Column<AccountId> to;
  Column<AssetId> asset;
  Column<double> amount;  // NaN where there is none.
  Column<Time> time;

  // Cold columns. One that no transfer has a value for is empty.
  Column<uint64_t> exact_amount;  // Packed, or a position in wide_amounts.
  Column<Amount> wide_amounts;
  Column<Block> block;
  Column<TransactionHash> hash;
  Column<uint32_t> index;
  Column<TransferKind> kind;

  size_t size() const { return from.size(); }
  Transfer transfer(size_t row) const;
};

}  // namespace chainsift
