#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/archive.h"
#include "ledger/graph.h"

namespace chainsift {

// What a model's features were measured in. Another ledger must offer the same.
struct Basis {
  std::string chain;
  std::optional<Asset> asset;  // None when the ledger has no amounts.
  bool times = false;

  // Throws Error when the ledger lacks the asset or the times.
  GraphView view_of(const Ledger& ledger) const;
  bool is_in(const Ledger& ledger) const;
  // "the native coin", "USDT (0xdac1...)" or "no amounts"
  std::string describe_asset() const;

  void save(Writer& writer) const;
  static Basis load(Reader& reader);
};

// Takes the asset that is `asked` for by contract or symbol, or else the one that these accounts
// move most often (all accounts, when there are none).
Basis choose_basis(const Ledger& ledger, std::span<const AccountId> accounts,
                   const std::string& asked);

}  // namespace chainsift
