#pragma once

#include <map>

#include "distribute/orders.h"
#include "ledger/ledger.h"

namespace chainsift::distribute {

// The little that the driver learns of the whole ledger.
struct Tally {
  struct Use {
    Asset asset;
    bool has_amounts = false;
    uint64_t moved = 0;  // Transfers of more than nothing, from or to a labelled account.
  };

  std::string chain;
  uint64_t transfers = 0, accounts = 0, evm_accounts = 0;
  bool times = false, exact_times = false;
  // A chain has too many to list. These are the ones that were asked for or that labelled accounts
  // move, and enough others to tell whether there are several.
  std::map<std::string, Use> assets;
  // For each label of the orders, its account if the ledger has it.
  std::vector<std::optional<GlobalId>> found;

  Tally(std::string_view chain_name, size_t labels, std::span<const Letter> reports);

  // A ledger of these accounts that answers as the whole one would about its assets and times.
  Ledger specimen(std::span<const std::string> addresses) const;
  // Empty when there are no amounts. Throws Error when the labelled accounts leave it open.
  std::string most_moved_asset() const;
};

// A partition's share. `own` are its accounts, by rank.
void report_tally(Post& post, const Orders& orders, const Ledger& ledger,
                  std::span<const AccountId> own);

}  // namespace chainsift::distribute
