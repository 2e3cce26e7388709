#pragma once

#include <optional>
#include <string>

#include "ledger/graph.h"
#include "ledger/ledger.h"

namespace chainsift {

// A ledger as an investigation sees it: one asset at a time, always with times. Any thread may
// read it.
class Scene {
 public:
  // The ledger must outlive it. With no usual asset, it takes the one that is moved most often.
  Scene(const Ledger& ledger, std::optional<AssetId> usual_asset);

  const Ledger& ledger() const { return ledger_; }
  Graph graph(std::optional<AssetId> asset) const;
  const Graph& usual_graph() const { return usual_graph_; }
  std::optional<AssetId> usual_asset() const { return usual_asset_; }

  // The asset that is `asked` for by contract or symbol. Otherwise the usual one if the account
  // moved any, or else the one that it moved most often. None in a ledger with no amounts.
  std::optional<AssetId> asset_for(AccountId account, const std::string& asked) const;
  std::string unit(std::optional<AssetId> asset) const;

 private:
  const Ledger& ledger_;
  std::optional<AssetId> usual_asset_;
  Graph usual_graph_;
};

// What to write after an amount. A token's symbol is whatever its maker chose.
std::string unit_of(const Ledger& ledger, AssetId asset);

// About six significant digits, with commas and no exponent unless it is tiny or vast.
std::string format_amount(double amount);
// "12.5%", and "<0.1%" rather than a zero that is not one.
std::string format_share(double part, double whole);

}  // namespace chainsift
