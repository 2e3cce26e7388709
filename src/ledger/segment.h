#pragma once

#include <cstdint>

#include "base/column.h"
#include "ledger/transfer.h"

namespace chainsift {

// Why a subject's exports are known not to be whole.
enum class Gap : uint8_t {
  kNone,
  kUnsureSubject,   // Two accounts are in every row, and the export may be of either.
  kPage,            // Only a page of a longer list was saved.
  kRowCap,          // An export stops at its exporter's limit.
  kNoTransactions,  // There are internal transfers only.
  kOverspent,       // It spends far more than it receives.
  kMetLate,         // A node's nonces show earlier transactions. Such an account is no subject.
};

// An account that some input was exported for.
struct Subject {
  AccountId account = 0;
  std::array<bool, 3> covered{};  // By TransferKind.
  Gap gap = Gap::kNone;

  bool covers(TransferKind kind) const { return covered[static_cast<size_t>(kind)]; }
};

struct IndexSlot;

// Transfers that joined the ledger together, and the accounts first met in them. It never changes,
// and is all plain columns, so that it can be mapped from a file. LedgerRow order carries no
// meaning.
struct Segment {
  // The new accounts are first_account onwards, in the order of their address_key.
  AccountId first_account = 0;
  Column<uint64_t> account_keys;
  Column<uint64_t> address_ends;
  Column<char> address_bytes;
  AssetId first_asset = 0;   // Assets from here on were first met in this segment.
  Column<Subject> subjects;  // In order of account. They override those of earlier segments.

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

  // Where each account's transfers lie; built when a graph first needs it.
  std::shared_ptr<IndexSlot> index_slot;

  size_t size() const { return from.size(); }
  Transfer transfer(size_t row) const;

  // Of the accounts first met here.
  std::string_view address(AccountId account) const;
  std::optional<AccountId> find(std::string_view canonical, uint64_t key) const;
};

}  // namespace chainsift
