#pragma once

#include "distribute/sketch.h"

// What an account shows the homes of its counterparties. None of it grows with a hub's size.
namespace chainsift::distribute {

// In round 0: its counts of transfers and of counterparties.
void send_cards(Post& post, const Shard& shard);

// Those counts for a shard's accounts, as they are in the whole ledger.
struct Cards {
  Cards(Post& post, const Shard& shard, const Roll& roll);

  std::vector<Degree> degrees;
  std::vector<uint32_t> parties;
};

// In round 1, since both speak of its counterparties in turn.
void send_profiles(Post& post, const Shard& shard, Workspace& workspace);
void send_histories(Post& post, const Shard& shard, const Cards& cards);

// By the shard's numbers.
Matrix read_profiles(Post& post, const Shard& shard, const Roll& roll);
// A graph with all that lies within two hops of the shard's own accounts, as far as motifs read it.
// The accounts that are new to the roll join it.
Ledger sketch_two_hops(Post& post, const Shard& shard, Roll& roll);

}  // namespace chainsift::distribute
