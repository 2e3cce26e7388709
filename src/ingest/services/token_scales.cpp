#include "ingest/services/token_scales.h"

#include <absl/strings/str_split.h>

#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "base/file.h"
#include "base/progress.h"
#include "ingest/cells.h"
#include "ingest/harvest.h"

namespace chainsift {

// The file only grows, so that a block's commit does not cost more as tokens add up. A line counts
// if it ends in a semicolon: one that a crash cut short is passed over.
TokenScales::TokenScales(const std::string& store, const Ledger& held)
    : path_(std::filesystem::path(store) / "token-decimals") {
  for (const Asset& asset : held.assets().subspan(1)) {
    const auto [at, added] = tokens_.try_emplace(asset.id);
    // Imports may have left it in both forms.
    at->second.base_units = at->second.settled = asset.base_units && added;
    at->second.symbol = asset.symbol;
  }
  if (!std::filesystem::exists(path_)) return;
  const std::string text = read_file(path_);
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const std::vector<std::string_view> cells = absl::StrSplit(line, absl::ByAnyChar(" ;"));
    const auto found = cells.size() == 3 ? tokens_.find(cells[0]) : tokens_.end();
    if (found == tokens_.end() || found->second.base_units) continue;
    found->second.decimals = parse_count(cells[1]);
    found->second.settled = found->second.decimals.has_value();
  }
}

void TokenScales::save() {
  if (path_.empty() || unsaved_.empty()) return;
  std::ofstream file(path_, std::ios::app);
  if (!(file << unsaved_ << std::flush)) fail("cannot write {}", path_);
  unsaved_.clear();
}

bool TokenScales::is_settled(std::string_view contract) const {
  const auto found = tokens_.find(contract);
  return found != tokens_.end() && found->second.settled;
}

std::optional<int> TokenScales::settle(std::string_view contract, std::optional<int> decimals,
                                       std::string_view symbol) {
  const auto [at, added] = tokens_.try_emplace(std::string(contract));
  Token& token = at->second;
  if (token.settled) return token.decimals;
  token = {added && !decimals, true, decimals, added ? std::string(symbol) : token.symbol};
  if (decimals) unsaved_ += fmt::format("\n{} {};", contract, *decimals);
  if (!decimals && !added) {
    note(
        "The store counts some tokens in whole units whose decimals the service does not give, so "
        "their new transfers have no amount.");
  }
  return decimals;
}

void TokenScales::impose(Harvest& harvest) {
  Draft& draft = harvest.draft;
  harvest.tokens.clear();
  std::map<AssetId, AssetId> moves;
  for (AssetId a = 1, count = draft.assets().size(); a < count; ++a) {
    const Asset asset = draft.assets()[a];
    const Token& token =
        tokens_.try_emplace(asset.id, Token{asset.base_units, asset.base_units}).first->second;
    if (!token.base_units) {
      harvest.tokens.push_back({asset.id, token.symbol, token.decimals, !token.decimals});
    } else {
      // Its NFTs, if it has both kinds, join it.
      const AssetId kept = draft.asset({asset.id, token.symbol, true});
      if (kept != a) moves[a] = kept;
    }
  }
  for (size_t row = 0; row < draft.size() && !moves.empty(); ++row) {
    Transfer transfer = draft.transfer(row);
    if (draft.dropped(row) || !moves.contains(transfer.asset)) continue;
    transfer.asset = moves[transfer.asset];
    draft.replace(row, transfer);
  }
}

}  // namespace chainsift
