#include "detect/builtin.h"

#include <algorithm>

#include "ledger/address.h"
#include "ledger/ledger.h"

asm(".pushsection .rodata\n"
    "chainsift_builtin_begin: .incbin \"" CHAINSIFT_BUILTIN_MODEL
    "\"\n"
    "chainsift_builtin_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char chainsift_builtin_begin[];
extern "C" [[gnu::visibility("hidden")]] const char chainsift_builtin_end[];

namespace chainsift {

Model builtin_model() {
  return parse_model({chainsift_builtin_begin, chainsift_builtin_end}, "the built-in model");
}

bool may_be_ethereum(const Ledger& ledger) {
  if (!ledger.chain().empty()) return ledger.chain() == "ethereum";
  // Accounts are numbered by a hash, so the first ones are a fair sample.
  const size_t sample = std::min<size_t>(ledger.account_count(), 1000);
  size_t evm = 0;
  for (AccountId account = 0; account < sample; ++account) {
    evm += is_evm_address(ledger.address(account));
  }
  return 2 * evm >= sample;
}

}  // namespace chainsift
