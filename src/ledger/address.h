#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chainsift {

// The one spelling of an account, in ledgers and labels alike: EVM hex and Bech32 fold to lower
// case, Tron hex becomes Base58Check, and all else stays as typed.
std::string canonical_address(std::string_view typed);

// A fixed hash of a canonical address, the same in every process and release. Accounts are
// numbered in its order, so that their numbers follow neither the rows nor the names.
uint64_t address_key(std::string_view canonical);

}  // namespace chainsift
