#pragma once

#include <deque>

#include "ingest/services/node.h"
#include "ledger/ledger.h"

namespace chainsift {

// The senders who had sent more transactions than `before`, the ledger without these, explains. It
// holds every block from `first_block` up to theirs. Each is judged by the first that is seen,
// since failed ones raise a nonce and leave no row. So those who passed are vouched for, until they
// have a row.
std::vector<std::string> find_late_accounts(const Ledger& before, std::span<const SentNonce> nonces,
                                            Block first_block, std::deque<uint64_t>& vouched);

// What marks them as partial, for Ledger::set_subjects.
std::vector<Subject> late_records(const Ledger& ledger, std::span<const std::string> addresses);

// Stops vouching for those who have sent a transaction in the ledger's last segment.
void drop_needless_vouchers(const Ledger& ledger, std::deque<uint64_t>& vouched);

}  // namespace chainsift
