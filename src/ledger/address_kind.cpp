#include "ledger/address_kind.h"

#include <algorithm>

#include "ledger/address.h"
#include "ledger/ledger.h"

namespace chainsift {

bool has_evm_addresses(const Ledger& ledger) {
  // Accounts are numbered by a hash, so the first ones are a fair sample.
  const size_t sample = std::min<size_t>(ledger.account_count(), 1000);
  size_t evm = 0;
  for (AccountId account = 0; account < sample; ++account) {
    evm += is_evm_address(ledger.address(account));
  }
  return evm > 0 && 2 * evm >= sample;
}

}  // namespace chainsift
