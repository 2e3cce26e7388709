#include "ledger/chain.h"

#include <absl/strings/match.h>

namespace chainsift {

std::span<const Chain> known_chains() {
  using enum ChainFamily;
  static constexpr Chain kChains[] = {
      {"ethereum", "ETH", kEvm, "1", "mainnet"},
      {"bitcoin", "BTC", kBitcoin, "", "xbt"},
      {"tron", "TRX", kTron},
      {"bsc", "BNB", kEvm, "56"},
      {"polygon", "POL", kEvm, "137", "matic"},
      {"avalanche", "AVAX", kEvm, "43114", "avalanche_c"},
      {"fantom", "FTM", kEvm, "250"},
      {"gnosis", "xDAI", kEvm, "100"},
      {"celo", "CELO", kEvm, "42220"},
      {"cronos", "CRO", kEvm, "25"},
      {"arbitrum", "ETH", kEvm, "42161"},
      {"optimism", "ETH", kEvm, "10"},
      {"base", "ETH", kEvm, "8453"},
      {"linea", "ETH", kEvm, "59144"},
      {"sepolia", "ETH", kEvm, "11155111"},
      {"litecoin", "LTC", kBitcoin},
      {"dogecoin", "DOGE", kBitcoin},
      {"bitcoin-cash", "BCH", kBitcoin},
      {"dash", "DASH", kBitcoin},
      {"zcash", "ZEC", kBitcoin},
  };
  return kChains;
}

const Chain* find_chain(std::string_view word) {
  if (word.empty()) return nullptr;
  for (const Chain& chain : known_chains()) {
    for (const std::string_view name : {chain.name, chain.coin, chain.id, chain.alias}) {
      if (absl::EqualsIgnoreCase(name, word)) return &chain;
    }
  }
  return nullptr;
}

}  // namespace chainsift
