#include "ledger/draft.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/buffer.h"
#include "base/error.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

constexpr uint64_t kRecordMask = (uint64_t{1} << 40) - 1;

uint64_t slot_for(uint64_t key, uint64_t record) { return (key & ~kRecordMask) | (record + 1); }
uint64_t record_in(uint64_t slot) { return (slot & kRecordMask) - 1; }
bool may_hold(uint64_t slot, uint64_t key) { return (slot ^ key) <= kRecordMask; }

}  // namespace

Draft::Header Draft::header_at(uint64_t record) const {
  Header header{};
  std::memcpy(&header, names_.data() + record, sizeof header);
  return header;
}

std::string_view Draft::address_at(uint64_t record) const {
  return {names_.data() + record + sizeof(Header), header_at(record).size};
}

void Draft::make_room(size_t more_accounts) {
  reserve_more(keys_, more_accounts);
  reserve_more(records_, more_accounts);
  const size_t needed = 2 * (keys_.size() + more_accounts);
  if (needed <= slots_.size()) return;
  if (needed > 2 * kMaxAccounts) fail("a ledger holds at most {} accounts", kMaxAccounts);
  slots_ = std::vector<uint64_t>();
  reserve_more(slots_, std::bit_ceil(needed));
  slots_.resize(std::bit_ceil(needed));
  const size_t mask = slots_.size() - 1;
  for (size_t account = 0; account < keys_.size(); ++account) {
    __builtin_prefetch(&slots_[keys_[std::min(account + 16, keys_.size() - 1)] & mask]);
    size_t at = keys_[account] & mask;
    while (slots_[at] != 0) at = (at + 1) & mask;
    slots_[at] = slot_for(keys_[account], records_[account]);
  }
}

AccountId Draft::intern(std::string_view canonical, uint64_t key) {
  const size_t mask = slots_.size() - 1;
  size_t at = key & mask;
  for (; slots_[at] != 0; at = (at + 1) & mask) {
    const uint64_t record = record_in(slots_[at]);
    if (may_hold(slots_[at], key) && address_at(record) == canonical) {
      return header_at(record).account;
    }
  }
  const Header header{static_cast<AccountId>(keys_.size()),
                      static_cast<uint32_t>(canonical.size())};
  slots_[at] = slot_for(key, names_.size());
  records_.push_back(names_.size());
  keys_.push_back(key);
  reserve_more(names_, sizeof header + canonical.size());
  names_.append(reinterpret_cast<const char*>(&header), sizeof header).append(canonical);
  return header.account;
}

AccountId Draft::account(std::string_view typed_address) {
  std::string scratch;
  const std::string_view canonical = canonical_address(typed_address, scratch);
  make_room(1);
  return intern(canonical, address_key(canonical));
}

void Draft::accounts(std::span<const std::string_view> typed_addresses,
                     std::span<AccountId> numbers) {
  constexpr size_t kGroup = 32;
  std::array<std::string, kGroup> scratch;
  std::array<std::string_view, kGroup> canonical;
  std::array<uint64_t, kGroup> keys{};
  for (size_t first = 0; first < typed_addresses.size(); first += kGroup) {
    const size_t count = std::min(kGroup, typed_addresses.size() - first);
    make_room(count);
    const size_t mask = slots_.size() - 1;
    for (size_t i = 0; i < count; ++i) {
      canonical[i] = canonical_address(typed_addresses[first + i], scratch[i]);
      keys[i] = address_key(canonical[i]);
      __builtin_prefetch(&slots_[keys[i] & mask]);
    }
    for (size_t i = 0; i < count; ++i) {
      size_t at = keys[i] & mask;
      if (!may_hold(slots_[at], keys[i])) at = (at + 1) & mask;
      if (slots_[at] == 0 || !may_hold(slots_[at], keys[i])) continue;
      const size_t record = record_in(slots_[at]);
      __builtin_prefetch(&names_[record]);
      __builtin_prefetch(&names_[std::min(record + 49, names_.size())]);
    }
    for (size_t i = 0; i < count; ++i) numbers[first + i] = intern(canonical[i], keys[i]);
  }
}

AssetId Draft::asset(const Asset& asset) {
  if (asset.id == assets_[kNativeAsset].id) return kNativeAsset;
  const auto [found, added] =
      asset_numbers_.try_emplace({canonical_address(asset.id), asset.base_units}, assets_.size());
  if (added) assets_.push_back({found->first.first, "", asset.base_units});
  assets_[found->second].offer_symbol(asset.symbol);
  return found->second;
}

void Draft::add(const Transfer& transfer) {
  if (size() == from_.capacity()) {
    const auto grow = [](auto&... columns) { (reserve_more(columns, columns.size()), ...); };
    grow(from_, to_, asset_.values, amount_.values, time_.values, block_.values, hash_.values,
         index_.values);
  }
  from_.emplace_back();
  to_.emplace_back();
  replace(size() - 1, transfer);
}

void Draft::replace(size_t row, const Transfer& transfer) {
  from_[row] = transfer.from;
  to_[row] = transfer.to;
  asset_.set(row, transfer.asset);
  if (transfer.amount != Amount::unpack(amount_[row], wide_amounts_)) {
    amount_.set(row, Amount::pack(transfer.amount, wide_amounts_));
  }
  time_.set(row, transfer.time);
  block_.set(row, transfer.block);
  hash_.set(row, transfer.hash);
  index_.set(row, transfer.index);
  kind_.set(row, transfer.kind);
}

Transfer Draft::transfer(size_t row) const {
  return {from_[row], to_[row],    asset_[row], Amount::unpack(amount_[row], wide_amounts_),
          time_[row], block_[row], hash_[row],  index_[row],
          kind_[row]};
}

}  // namespace chainsift
