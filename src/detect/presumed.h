#pragma once

#include "features/catalogue.h"

// Unlabelled accounts that training takes for normal. `taken` accounts are never drawn.
namespace chainsift {

// All that may be drawn.
std::vector<AccountId> free_accounts(const Graph& graph, const std::vector<bool>& taken);

// For a blocklist. Half are drawn to match the abnormal accounts in activity and period, so that a
// model cannot merely learn who was crawled. The rest are drawn evenly.
std::vector<AccountId> comparison_group(const Graph& graph, std::span<const AccountId> abnormal,
                                        const std::vector<bool>& taken, Random& random);

// For labels of both classes. Those mostly sit on whole histories, while most of a ledger is
// fragments and hubs, which a model that never saw them would accuse. This draws about `count`.
// Of the accounts that resemble labelled ones it takes at most one in twenty, since those are the
// very ones that the user wants judged.
std::vector<AccountId> background_accounts(FamilyFitter& fitter,
                                           std::span<const AccountId> labelled,
                                           const std::vector<bool>& taken, size_t count,
                                           Random& random);

}  // namespace chainsift
