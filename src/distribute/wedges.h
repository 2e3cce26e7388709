#pragma once

#include "distribute/shard.h"

// Finds each triangle once, from its account with the fewest counterparties. An account sends only
// its links to busier ones, so a hub's list stays at home.
namespace chainsift::distribute {

// `parties` counts each account's counterparties in the whole ledger.
void send_wedges(Post& post, const Shard& shard, std::span<const uint32_t> parties);
void close_wedges(Post& post);
// The transfers among each own account's counterparties, by the shard's numbers.
std::vector<uint64_t> read_triangles(Post& post, const Shard& shard);

}  // namespace chainsift::distribute
