#include "ingest/services/late_accounts.h"

#include <absl/container/flat_hash_set.h>

#include "ledger/address.h"
#include "ledger/ledger_index.h"

namespace chainsift {
namespace {

constexpr size_t kMostVouched = 2048;

bool is_transaction(const Segment& segment, size_t row) {
  return segment.kind.empty() || segment.kind[row] == TransferKind::kTransaction;
}

// Whether the account's stored transactions account for this nonce, or one of them was judged
// before.
bool is_explained(const LedgerIndex& ledger, AccountId account, uint64_t nonce, Block first_block) {
  uint64_t sent = 0;
  for (size_t number = ledger.size(); number-- > 0;) {
    const SegmentIndex& index = ledger.index(number);
    const Segment& segment = ledger.segment(number);
    const std::optional<size_t> slot = index.slot_of(account);
    if (!slot || index.degrees[*slot].sent == 0) continue;
    for (size_t i = index.event_starts[*slot + 1]; i-- > index.event_starts[*slot];) {
      const uint32_t row = index.event_rows[i];
      if (!index.events[i].sent || !is_transaction(segment, row)) continue;
      const Block block = segment.block.empty() ? kNoBlock : segment.block[row];
      ++sent;
      // Imports leave out failed transactions too, which this allows for.
      if (nonce <= sent + sent / 4 || (block != kNoBlock && block >= first_block)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> find_late_accounts(const Ledger& before, std::span<const SentNonce> nonces,
                                            Block first_block, std::deque<uint64_t>& vouched) {
  const LedgerIndex index(before.segments());
  absl::flat_hash_set<uint64_t> judged(vouched.begin(), vouched.end());
  std::vector<std::string> late;
  for (const auto& [address, nonce, block] : nonces) {
    const uint64_t key = address_key(address);
    if (!judged.insert(key).second) continue;
    const std::optional<AccountId> account = nonce > 0 ? before.find(address) : std::nullopt;
    // Of a subject, its exports tell.
    if (account && (before.history(*account) == History::kWhole ||
                    before.history(*account) == History::kPartial)) {
      continue;
    }
    if (nonce == 0 || (account && is_explained(index, *account, nonce, first_block))) {
      vouched.push_back(key);
    } else {
      late.push_back(address);
    }
  }
  return late;
}

std::vector<Subject> late_records(const Ledger& ledger, std::span<const std::string> addresses) {
  std::vector<Subject> records;
  for (const std::string& address : addresses) {
    if (const std::optional<AccountId> account = ledger.find(address)) {
      records.push_back({.account = *account, .gap = Gap::kMetLate});
    }
  }
  return records;
}

void drop_needless_vouchers(const Ledger& ledger, std::deque<uint64_t>& vouched) {
  if (!ledger.segments().empty()) {
    const Segment& segment = ledger.segments().back();
    absl::flat_hash_set<uint64_t> senders;
    for (size_t row = 0; row < segment.size(); ++row) {
      if (is_transaction(segment, row)) senders.insert(ledger.key(segment.from[row]));
    }
    std::erase_if(vouched, [&](uint64_t key) { return senders.contains(key); });
  }
  while (vouched.size() > kMostVouched) vouched.pop_front();
}

}  // namespace chainsift
