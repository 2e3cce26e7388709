#include "ledger/segment.h"

#include <algorithm>

namespace chainsift {

Transfer Segment::transfer(size_t row) const {
  Transfer transfer{.from = from[row], .to = to[row], .asset = asset[row], .time = time[row]};
  if (!exact_amount.empty()) transfer.amount = Amount::unpack(exact_amount[row], wide_amounts);
  if (!block.empty()) transfer.block = block[row];
  if (!hash.empty()) transfer.hash = hash[row];
  if (!index.empty()) transfer.index = index[row];
  if (!kind.empty()) transfer.kind = kind[row];
  return transfer;
}

std::string_view Segment::address(AccountId account) const {
  const size_t at = account - first_account;
  const uint64_t begin = at == 0 ? 0 : address_ends[at - 1];
  return {address_bytes.data() + begin, address_ends[at] - begin};
}

std::optional<AccountId> Segment::find(std::string_view canonical, uint64_t key) const {
  for (auto at = std::ranges::lower_bound(account_keys, key);
       at != account_keys.end() && *at == key; ++at) {
    const AccountId account = first_account + (at - account_keys.begin());
    if (address(account) == canonical) return account;
  }
  return std::nullopt;
}

}  // namespace chainsift
