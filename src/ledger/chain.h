#pragma once

#include <span>
#include <string_view>

namespace chainsift {

enum class ChainFamily { kEvm, kBitcoin, kTron };

struct Chain {
  std::string_view name;
  std::string_view coin;
  ChainFamily family;
  std::string_view id;     // An EVM chain's number.
  std::string_view alias;  // What some exporters call the chain or its coin.
};

std::span<const Chain> known_chains();

// By name, number or coin, in any case; null when unknown. ETH alone means Ethereum.
const Chain* find_chain(std::string_view word);

}  // namespace chainsift
