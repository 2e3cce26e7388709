#include "investigate/scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "detect/basis.h"
#include "ledger/chain.h"

namespace chainsift {
namespace {

std::optional<AssetId> choose_asset(const Ledger& ledger, const std::string& asked) {
  return choose_basis(ledger, {}, asked).view_of(ledger).asset;
}

}  // namespace

Scene::Scene(const Ledger& ledger, std::optional<AssetId> usual_asset)
    : ledger_(ledger),
      usual_asset_(usual_asset ? usual_asset : choose_asset(ledger, "")),
      usual_graph_(ledger, {usual_asset_}) {}

// A graph keeps the histories that it has made, so those of other assets are not kept.
Graph Scene::graph(std::optional<AssetId> asset) const {
  return asset == usual_asset_ ? usual_graph_ : Graph(ledger_, {asset});
}

std::optional<AssetId> Scene::asset_for(AccountId account, const std::string& asked) const {
  if (!asked.empty()) return choose_asset(ledger_, asked);
  const auto moves = [](const Event& event) { return event.amount > 0; };
  if (std::ranges::any_of(usual_graph_.history(account), moves)) return usual_asset_;
  std::map<AssetId, size_t> uses;
  for (const LedgerRow row : usual_graph_.rows(account)) {
    const Segment& segment = ledger_.segments()[row.segment];
    if (segment.amount[row.row] > 0 && !usual_graph_.poisoning(row)) ++uses[segment.asset[row.row]];
  }
  if (uses.empty()) return usual_asset_;
  return std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; })->first;
}

std::string Scene::unit(std::optional<AssetId> asset) const {
  return asset ? unit_of(ledger_, *asset) : "";
}

std::string unit_of(const Ledger& ledger, AssetId asset) {
  if (asset == kNativeAsset) {
    const Chain* chain = find_chain(ledger.chain());
    return std::string(chain != nullptr ? chain->coin : "coins");
  }
  const Asset& token = ledger.assets()[asset];
  return (token.base_units ? "base units of " : "") +
         (token.symbol.empty() ? token.id : token.symbol);
}

std::string format_amount(double amount) {
  if (std::isnan(amount)) return "";
  if (amount < 0) return "-" + format_amount(-amount);
  if (amount < 1000 || amount >= 1e15) return fmt::format("{:.6g}", amount);
  const auto hundredths = static_cast<uint64_t>(std::llround(100 * amount));
  return with_commas(hundredths / 100) +
         (hundredths % 100 == 0 ? "" : fmt::format(".{:02}", hundredths % 100));
}

std::string format_share(double part, double whole) {
  if (part <= 0 || whole <= 0) return "0%";
  return part < whole / 1000 ? "<0.1%" : fmt::format("{:.1f}%", 100 * part / whole);
}

}  // namespace chainsift
