#include "ledger/segment.h"

#include <algorithm>

namespace chainsift {
namespace {

// Where the key is or would be. Keys are evenly spread, so guesses by proportion land close, and
// the search widens from there.
std::span<const uint64_t>::iterator place_of(std::span<const uint64_t> keys, uint64_t key) {
  if (keys.empty()) return keys.end();
  const int64_t last = std::ssize(keys) - 1;
  const auto share = [&](uint64_t value) -> int64_t {
    return __uint128_t{value} * keys.size() >> 64;
  };
  int64_t low = share(key);
  for (int guess = 0; guess < 2; ++guess) {
    low = std::clamp<int64_t>(low + share(key) - share(keys[low]), 0, last);
  }
  int64_t high = low;
  for (int64_t step = 4; low > 0 && keys[low] >= key; step *= 4) {
    high = std::exchange(low, std::max<int64_t>(low - step, 0));
  }
  for (int64_t step = 4; high <= last && keys[high] < key; step *= 4) {
    low = std::exchange(high, std::min(high + step, last + 1));
  }
  return std::lower_bound(keys.begin() + low, keys.begin() + high, key);
}

}  // namespace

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
  for (auto at = place_of(account_keys, key); at != account_keys.end() && *at == key; ++at) {
    const AccountId account = first_account + (at - account_keys.begin());
    if (address(account) == canonical) return account;
  }
  return std::nullopt;
}

}  // namespace chainsift
