#pragma once

#include "ingest/services/node.h"
#include "ledger/ledger.h"
#include "watch/position.h"

namespace chainsift {

// The senders who had sent more transactions than `before`, the ledger without these, explains.
// Each is judged by the first that a watch sees, since failed ones raise a nonce and leave no row.
// So the position vouches for those who passed, until they have a row.
std::vector<std::string> find_late_accounts(const Ledger& before, std::span<const SentNonce> nonces,
                                            Position& position);

// Stops vouching for those who have sent a transaction in the ledger's last segment.
void drop_needless_vouchers(const Ledger& ledger, Position& position);

}  // namespace chainsift
