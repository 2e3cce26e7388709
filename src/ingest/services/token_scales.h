#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/ledger.h"

namespace chainsift {

struct Harvest;

// How a store counts each token. The first choice stands, whatever a service says later, so that a
// token stays one asset on one scale.
class TokenScales {
 public:
  // For transfers that join no store.
  TokenScales() = default;
  TokenScales(const std::string& store, const Ledger& held);

  // Notes the new tokens' decimals in the store's folder. Call it after each commit.
  void save();

  // Contracts are in lower case.
  bool is_settled(std::string_view contract) const;
  // Does nothing to a token that is settled. Returns the decimals that hold.
  std::optional<int> settle(std::string_view contract, std::optional<int> decimals,
                            std::string_view symbol);
  // Puts the harvest's tokens on their scales, through its facts.
  void impose(Harvest& harvest);

 private:
  struct Token {
    bool base_units = false;
    bool settled = false;
    std::optional<int> decimals;
    std::string symbol;
  };

  std::string path_;
  std::map<std::string, Token, std::less<>> tokens_;
  std::string unsaved_;
};

}  // namespace chainsift
