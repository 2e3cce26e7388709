#include "detect/builtin.h"

#include "base/progress.h"
#include "ledger/address_kind.h"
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
  return ledger.chain().empty() ? has_evm_addresses(ledger) : ledger.chain() == "ethereum";
}

void note_use_of_builtin(const Ledger& ledger) {
  if (ledger.chain().empty()) note("The input names no chain, and is taken to be of Ethereum.");
  note(
      "Using the built-in Ethereum model, which needs an account's whole history. A score is a "
      "lead to review, not proof.");
}

}  // namespace chainsift
