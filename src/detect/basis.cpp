#include "detect/basis.h"

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ledger/address.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

std::string describe(const Asset& asset) {
  if (asset.id == Asset().id) return "the native coin";
  if (asset.symbol.empty() || asset.symbol == asset.id) return printable(asset.id);
  return printable(fmt::format("{} ({})", asset.symbol, asset.id));
}

template <class Test>
bool any_transfer(const Ledger& ledger, Test test) {
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      if (test(segment, row)) return true;
    }
  }
  return false;
}

bool has_times(const Ledger& ledger) {
  return any_transfer(ledger, [](const Segment& s, size_t row) { return s.time[row] != kNoTime; });
}

bool has_amounts(const Ledger& ledger, AssetId asset) {
  return any_transfer(ledger, [&](const Segment& s, size_t row) {
    return s.asset[row] == asset && !std::isnan(s.amount[row]);
  });
}

AssetId find_asset(const Ledger& ledger, const std::string& asked) {
  const std::span<const Asset> assets = ledger.assets();
  std::vector<AssetId> by_symbol;
  std::vector<std::string> names;
  for (AssetId id = 0; id < assets.size(); ++id) {
    if (assets[id].id == canonical_address(asked)) return id;
    if (absl::EqualsIgnoreCase(assets[id].symbol, asked) ||
        absl::EqualsIgnoreCase(assets[id].id, asked)) {
      by_symbol.push_back(id);
      names.push_back(describe(assets[id]));
    }
  }
  if (by_symbol.empty()) {
    fail("the ledger has no asset '{}'. `chainsift inspect` lists its assets", printable(asked));
  }
  if (by_symbol.size() > 1) {
    fail("several assets are named '{}': {}. Give --asset the contract", printable(asked),
         fmt::join(names, ", "));
  }
  return by_symbol.front();
}

// Transfers of nothing cost a spammer nothing, so they only break ties.
std::optional<AssetId> most_used_asset(const Ledger& ledger, std::span<const AccountId> accounts) {
  if (ledger.assets().size() == 1 && has_amounts(ledger, kNativeAsset)) return kNativeAsset;
  std::vector<bool> chosen(ledger.account_count(), accounts.empty());
  for (const AccountId account : accounts) chosen[account] = true;
  std::vector<std::pair<uint64_t, uint64_t>> uses(ledger.assets().size());
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      if (std::isnan(segment.amount[row])) continue;
      auto& [moved, named] = uses[segment.asset[row]];
      moved += segment.amount[row] > 0 && (chosen[segment.from[row]] || chosen[segment.to[row]]);
      ++named;
    }
  }
  const auto most = std::ranges::max_element(uses);
  if (most->second == 0) return std::nullopt;
  return most - uses.begin();
}

}  // namespace

GraphView Basis::view_of(const Ledger& ledger) const {
  if (times && !has_times(ledger)) {
    fail(
        "the model reads the times of transfers, and this ledger has none. Give an input with "
        "times, or train on one without");
  }
  if (!asset) return {std::nullopt, times};
  if (!chain.empty() && !ledger.chain().empty() && chain != ledger.chain()) {
    fail("the model reads amounts of {} on {}, and this ledger is of {}. Train a model for it",
         describe(*asset), printable(chain), ledger.chain());
  }
  const auto found = std::ranges::find(ledger.assets(), asset->id, &Asset::id);
  const AssetId id = found - ledger.assets().begin();
  if (found == ledger.assets().end() || !has_amounts(ledger, id)) {
    fail(
        "the model reads amounts of {}, and this ledger has none. Give an input with that asset, "
        "or train with another --asset",
        describe(*asset));
  }
  if (found->base_units != asset->base_units) {
    fail("amounts of {} are in {} in the model but not in this ledger. Give both its decimals",
         describe(*asset), asset->base_units ? "base units" : "whole tokens");
  }
  return {id, times};
}

bool Basis::is_in(const Ledger& ledger) const {
  if (times && !has_times(ledger)) return false;
  if (!asset) return true;
  const auto found = std::ranges::find(ledger.assets(), asset->id, &Asset::id);
  return found != ledger.assets().end() && has_amounts(ledger, found - ledger.assets().begin());
}

std::string Basis::describe_asset() const { return asset ? describe(*asset) : "no amounts"; }

void Basis::save(Writer& writer) const {
  writer.text(chain);
  writer.value<uint8_t>(times);
  writer.value<uint8_t>(asset.has_value());
  if (!asset) return;
  writer.text(asset->id);
  writer.text(asset->symbol);
  writer.value<uint8_t>(asset->base_units);
}

Basis Basis::load(Reader& reader) {
  Basis basis{.chain = reader.text(), .times = reader.value<uint8_t>() != 0};
  if (reader.value<uint8_t>() != 0) {
    basis.asset = {
        .id = reader.text(), .symbol = reader.text(), .base_units = reader.value<uint8_t>() != 0};
  }
  return basis;
}

Basis choose_basis(const Ledger& ledger, std::span<const AccountId> accounts,
                   const std::string& asked) {
  const std::optional<AssetId> id =
      asked.empty() ? most_used_asset(ledger, accounts) : find_asset(ledger, asked);
  Basis basis{.chain = ledger.chain(), .times = has_times(ledger)};
  if (id) {
    basis.asset = ledger.assets()[*id];
    if (!has_amounts(ledger, *id)) fail("the ledger has no amounts of {}", basis.describe_asset());
  }
  return basis;
}

}  // namespace chainsift
