#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chainsift {

// Senders that stand in where a chain names none. They are no one's account: do not score them.
constexpr std::string_view kMint = "(mint)";        // Mining rewards and genesis balances.
constexpr std::string_view kUnnamed = "(unnamed)";  // Bitcoin inputs that have no address.
constexpr bool is_placeholder(std::string_view address) {
  return address == kMint || address == kUnnamed;
}

// The one spelling of an account, in ledgers and labels alike: EVM hex and Bech32 fold to lower
// case, Tron hex becomes Base58Check, and all else stays as typed.
std::string canonical_address(std::string_view typed);
// The same without allocating: the result is `typed` itself, or lies in `scratch`.
std::string_view canonical_address(std::string_view typed, std::string& scratch);

// "0x" and 40 hex digits, in any case.
bool is_evm_address(std::string_view text);

// A fixed hash of a canonical address, the same in every process and release. Accounts are
// numbered in its order, so that their numbers follow neither the rows nor the names.
uint64_t address_key(std::string_view canonical);

}  // namespace chainsift
