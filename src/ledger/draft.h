#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/transfer.h"

namespace chainsift {

// A column that takes no memory until some row has a value other than `none`.
template <class T>
struct SparseColumn {
  T none;
  std::vector<T> values;  // Rows past its end have no value.

  const T& operator[](size_t row) const { return row < values.size() ? values[row] : none; }
  void set(size_t row, const T& value) {
    if (row < values.size()) {
      values[row] = value;
    } else if (value != none) {
      if (row > values.size()) values.resize(row, none);
      values.push_back(value);
    }
  }
};

// Transfers on their way into a ledger. Each thread fills a draft of its own, whose account and
// asset numbers hold only within it. Accounts and assets that no transfer names are left out.
class Draft {
 public:
  AccountId account(std::string_view typed_address);
  // The same for many, and several times as fast, since their waits for memory overlap.
  void accounts(std::span<const std::string_view> typed_addresses, std::span<AccountId> numbers);
  AssetId asset(const Asset& asset);
  void add(const Transfer& transfer);

  // Readers amend rows once they have seen all their files.
  size_t size() const { return from_.size(); }
  Transfer transfer(size_t row) const;
  void replace(size_t row, const Transfer& transfer);
  // The row keeps its place, but will not join the ledger.
  void drop(size_t row) { from_[row] = kDropped; }
  bool dropped(size_t row) const { return from_[row] == kDropped; }

  size_t account_count() const { return keys_.size(); }
  std::string_view address(AccountId account) const { return address_at(records_[account]); }
  uint64_t key(AccountId account) const { return keys_[account]; }
  std::span<const Asset> assets() const { return assets_; }

 private:
  friend class SegmentBuilder;
  static constexpr AccountId kDropped = UINT32_MAX;

  // In names_, each address follows its header.
  struct Header {
    AccountId account;
    uint32_t size;
  };
  Header header_at(uint64_t record) const;
  std::string_view address_at(uint64_t record) const;
  AccountId intern(std::string_view canonical, uint64_t key);
  void make_room(size_t more_accounts);

  // Open addressing. A slot holds the top bits of a key and a position in names_, or 0.
  std::vector<uint64_t> slots_;
  std::string names_;
  std::vector<uint64_t> records_;
  std::vector<uint64_t> keys_;

  std::vector<Asset> assets_{Asset{}};
  std::map<std::pair<std::string, bool>, AssetId> asset_numbers_;

  std::vector<AccountId> from_;
  std::vector<AccountId> to_;
  SparseColumn<AssetId> asset_{kNativeAsset};
  SparseColumn<uint64_t> amount_{Amount::kNone};
  std::vector<Amount> wide_amounts_;
  SparseColumn<Time> time_{kNoTime};
  SparseColumn<Block> block_{kNoBlock};
  SparseColumn<TransactionHash> hash_{};
  SparseColumn<uint32_t> index_{kNoIndex};
  SparseColumn<TransferKind> kind_{};
};

}  // namespace chainsift
