#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>

#include "base/parallel.h"
#include "ingest/reconcile.h"

namespace chainsift {
namespace {

template <class Visit>
void each_row(Harvest& harvest, Visit visit) {
  for (size_t row = 0; row < harvest.draft.size(); ++row) {
    if (!harvest.draft.dropped(row)) visit(row, harvest.draft.transfer(row));
  }
}

template <class Work>
void each_harvest(std::span<Harvest> harvests, Work work) {
  parallel_for(harvests.size(), 1, [&](size_t h, size_t) { work(harvests[h]); });
}

// Geth's traces name their transaction by its place alone.
void fill_hashes(std::span<Harvest> harvests) {
  if (std::ranges::none_of(harvests, &Harvest::has_stand_in_hashes)) return;
  absl::flat_hash_map<TransactionHash, TransactionHash> real;
  for (Harvest& harvest : harvests) {
    each_row(harvest, [&](size_t row, const Transfer& t) {
      const TransactionHash stand_in = stand_in_hash(t.block, t.index);
      if (harvest.source_of(row).has_positions && t.kind == TransferKind::kTransaction &&
          t.hash != stand_in) {
        real[stand_in] = t.hash;
      }
    });
  }
  const auto fill = [&](TransactionHash& hash) {
    const auto found = real.find(hash);
    if (found != real.end()) hash = found->second;
    return found != real.end();
  };
  each_harvest(harvests, [&](Harvest& harvest) {
    for (Call& call : harvest.failures) fill(call.hash);
    each_row(harvest, [&](size_t row, Transfer t) {
      if (fill(t.hash)) harvest.draft.replace(row, t);
    });
  });
}

void drop_failures(std::span<Harvest> harvests) {
  absl::flat_hash_map<TransactionHash, std::vector<std::string_view>> failures;
  for (const Harvest& harvest : harvests) {
    for (const Call& call : harvest.failures) failures[call.hash].push_back(call.path);
  }
  if (failures.empty()) return;
  // Only the outermost failures are kept, so that a call's own is the last that sorts before it.
  const auto beneath = [](std::string_view path, std::string_view above) {
    return above.empty() || (path.starts_with(above) && path.substr(above.size(), 1) == ",");
  };
  for (auto& [hash, paths] : failures) {
    std::ranges::sort(paths);
    size_t kept = 1;
    for (const std::string_view path : paths) {
      if (path != paths[kept - 1] && !beneath(path, paths[kept - 1])) paths[kept++] = path;
    }
    paths.resize(kept);
  }
  each_harvest(harvests, [&](Harvest& harvest) {
    each_row(harvest, [&](size_t row, const Transfer& t) {
      const auto found = failures.find(t.hash);
      if (found == failures.end() || !found->second[0].empty()) return;
      harvest.drop(row, t.kind == TransferKind::kTransaction ? kFailed : kBeneathFailure);
    });
    for (const auto& [row, path] : harvest.deep_calls) {
      const auto found = failures.find(harvest.draft.transfer(row).hash);
      if (harvest.draft.dropped(row) || found == failures.end()) continue;
      const auto after = std::ranges::lower_bound(found->second, std::string_view(path));
      if (after != found->second.begin() && beneath(path, *std::prev(after))) {
        harvest.drop(row, kBeneathFailure);
      }
    }
  });
}

void fill_created(std::span<Harvest> harvests) {
  absl::flat_hash_map<TransactionHash, std::string_view> created;
  for (const Harvest& harvest : harvests)
    created.insert(harvest.created.begin(), harvest.created.end());
  for (Harvest& harvest : harvests) {
    for (const size_t row : harvest.creations) {
      if (harvest.draft.dropped(row)) continue;
      Transfer transfer = harvest.draft.transfer(row);
      const auto found = created.find(transfer.hash);
      if (found == created.end() || transfer.kind != TransferKind::kTransaction) {
        harvest.drop(row, kNoReceiver);
      } else {
        transfer.to = harvest.draft.account(found->second);
        harvest.draft.replace(row, transfer);
      }
    }
  }
}

void fill_times(std::span<Harvest> harvests) {
  if (std::ranges::none_of(harvests, &Harvest::lacks_times)) return;
  absl::flat_hash_map<Block, Time> times;
  const auto learn = [&](Block block, Time time) {
    if (block == kNoBlock || time == kNoTime) return;
    Time& known = times.try_emplace(block, time).first->second;
    known = std::min(known, time);
  };
  for (Harvest& harvest : harvests) {
    for (const auto& [block, time] : harvest.block_times) learn(block, time);
    each_row(harvest, [&](size_t, const Transfer& t) { learn(t.block, t.time); });
  }
  if (times.empty()) return;
  each_harvest(harvests, [&](Harvest& harvest) {
    each_row(harvest, [&](size_t row, Transfer t) {
      const auto found = t.time == kNoTime ? times.find(t.block) : times.end();
      if (found == times.end()) return;
      t.time = found->second;
      harvest.draft.replace(row, t);
    });
  });
}

// Moves the transfers of some assets to others, changing their amounts as it goes.
struct Move {
  AssetId asset;
  int decimals = 0;
  bool is_nft = false;
};

void move_assets(Harvest& harvest, const absl::flat_hash_map<AssetId, Move>& moves) {
  if (moves.empty()) return;
  each_row(harvest, [&](size_t row, Transfer t) {
    const auto found = moves.find(t.asset);
    if (found == moves.end()) return;
    const Move& move = found->second;
    t.asset = move.asset;
    if (t.amount)
      t.amount = move.is_nft ? std::nullopt : std::optional(t.amount->scaled(-move.decimals));
    if (t.asset == kNativeAsset) t.kind = TransferKind::kTransaction;
    harvest.draft.replace(row, t);
  });
}

}  // namespace

void apply_lookups(std::span<Harvest> harvests) {
  fill_hashes(harvests);
  fill_times(harvests);
  drop_failures(harvests);
  fill_created(harvests);
}

void find_native_coin(std::span<Harvest> harvests, std::string& chain) {
  const auto coin_of = [](const Asset& asset) {
    const bool named_only = absl::EqualsIgnoreCase(asset.id, asset.symbol) && !asset.base_units;
    return named_only && asset.id.find_first_of("0123456789") != 0 ? find_chain(asset.id) : nullptr;
  };
  const Chain* own = find_chain(chain);
  for (const Harvest& harvest : harvests) {
    for (const Asset& asset : harvest.draft.assets().subspan(1)) {
      const Chain* named = chain.empty() ? coin_of(asset) : nullptr;
      if (named != nullptr && (own == nullptr || named < own)) own = named;
    }
  }
  if (own == nullptr) return;
  chain = own->name;
  each_harvest(harvests, [&](Harvest& harvest) {
    absl::flat_hash_map<AssetId, Move> moves;
    for (AssetId a = 1; a < harvest.draft.assets().size(); ++a) {
      const Chain* named = coin_of(harvest.draft.assets()[a]);
      if (named != nullptr && named->coin == own->coin) moves[a] = {kNativeAsset};
    }
    move_assets(harvest, moves);
  });
}

void apply_token_facts(std::span<Harvest> harvests) {
  absl::flat_hash_map<std::string_view, TokenFact> facts;
  for (const Harvest& harvest : harvests) {
    for (const TokenFact& fact : harvest.tokens) {
      TokenFact& known = facts[fact.contract];
      known.symbol = std::max(known.symbol, fact.symbol);
      known.decimals = std::max(known.decimals, fact.decimals);
      known.is_nft |= fact.is_nft;
    }
  }
  each_harvest(harvests, [&](Harvest& harvest) {
    absl::flat_hash_map<AssetId, Move> moves;
    for (AssetId a = 1; a < harvest.draft.assets().size(); ++a) {
      const Asset asset = harvest.draft.assets()[a];
      const auto found = asset.base_units ? facts.find(asset.id) : facts.end();
      if (found == facts.end() || (!found->second.decimals && !found->second.is_nft)) continue;
      const TokenFact& fact = found->second;
      moves[a] = {harvest.draft.asset({asset.id, fact.symbol.empty() ? asset.symbol : fact.symbol}),
                  fact.decimals.value_or(0), fact.is_nft};
    }
    move_assets(harvest, moves);
  });
}

}  // namespace chainsift
