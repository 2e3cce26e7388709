#pragma once

#include "distribute/orders.h"
#include "ledger/ledger.h"

namespace chainsift::distribute {

// The first step of a partition: it gathers its transfers, judges the poisoning that is aimed at
// its accounts, and keeps the rest for Shard.
void found_shard(Post& post, const Orders& orders);

// A partition's ledger, with poisoning marked as in the whole one. Of its own accounts it has every
// transfer. The others are their counterparties, of which it has only those same transfers.
class Shard {
 public:
  Shard(Post& post, const Orders& orders);

  const Ledger& ledger() const { return ledger_; }
  const GraphView& view() const { return view_; }
  const Graph& graph() const { return graph_; }
  // By rank, which is also in order of number.
  std::span<const AccountId> own() const { return own_; }
  GlobalId id(AccountId account) const { return ids_[account]; }
  uint32_t home(AccountId account) const { return homes_[account]; }

  // Sends an entry about one of its own accounts to the homes of that account's counterparties.
  void tell_parties(Post& post, Kind kind, uint32_t rank, const Packer& content) const;

 private:
  std::vector<uint32_t> homes_;
  std::vector<AccountId> own_;
  std::vector<GlobalId> ids_;
  GraphView view_;
  Ledger ledger_;
  Graph graph_;
};

}  // namespace chainsift::distribute
