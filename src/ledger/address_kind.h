#pragma once

namespace chainsift {

class Ledger;

// Whether most of its accounts have EVM addresses: a hint of its chain, where it names none.
bool has_evm_addresses(const Ledger& ledger);

}  // namespace chainsift
