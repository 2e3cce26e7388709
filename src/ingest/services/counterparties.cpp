#include "ingest/services/counterparties.h"

#include <algorithm>
#include <map>
#include <set>

#include "ledger/address.h"
#include "ledger/graph.h"
#include "ledger/poisoning_rules.h"

namespace chainsift {
namespace {

// A token's contract can log a transfer in anyone's name, but cannot sign a transaction. So a token
// is in use if the account's own transaction moved it, or called its contract as an approval does.
std::set<AssetId> assets_in_use(const Ledger& ledger, AccountId account,
                                std::span<const Transfer> history) {
  std::set<TransactionHash> signed_hashes;
  std::set<std::string_view> called;
  for (const Transfer& t : history) {
    if (t.kind != TransferKind::kTransaction || t.from != account) continue;
    signed_hashes.insert(t.hash);
    called.insert(ledger.address(t.to));
  }
  std::set<AssetId> assets = {kNativeAsset};
  for (const Transfer& t : history) {
    if (signed_hashes.contains(t.hash) || called.contains(ledger.assets()[t.asset].id)) {
      assets.insert(t.asset);
    }
  }
  return assets;
}

void add_shares(const Ledger& ledger, const Graph& graph, AccountId account,
                std::map<std::string_view, double>& shares) {
  std::vector<Transfer> history;
  for (const LedgerRow row : graph.rows(account)) {
    if (!graph.poisoning(row)) history.push_back(ledger.segments()[row.segment].transfer(row.row));
  }
  const std::set<AssetId> in_use = assets_in_use(ledger, account, history);
  std::erase_if(history, [&](const Transfer& t) {
    return !t.amount || !in_use.contains(t.asset) ||
           is_trifle(t.amount->to_double(), t.asset, t.from == account);
  });
  std::map<AssetId, double> totals;
  for (const Transfer& t : history) totals[t.asset] += t.amount->to_double();
  for (const Transfer& t : history) {
    shares[ledger.address(t.from == account ? t.to : t.from)] +=
        t.amount->to_double() / totals[t.asset];
  }
}

}  // namespace

std::vector<std::string> real_counterparties(const Ledger& ledger,
                                             std::span<const std::string> addresses) {
  const Graph graph(ledger, {});
  std::map<std::string_view, double> shares;
  for (const std::string& address : addresses) {
    if (const auto account = ledger.find(address)) add_shares(ledger, graph, *account, shares);
  }
  std::vector<std::string> others;
  for (const auto& [address, share] : shares) {
    // Tokens are minted from the zero address, and burnt to it.
    const bool is_zero = address.find_first_not_of('0', 2) == std::string_view::npos;
    if (is_evm_address(address) && !is_zero) others.emplace_back(address);
  }
  std::ranges::stable_sort(others, std::greater(),
                           [&](const std::string& address) { return shares.at(address); });
  return others;
}

}  // namespace chainsift
