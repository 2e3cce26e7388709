#include "watch/late_accounts.h"

#include <absl/container/flat_hash_set.h>

#include "ledger/address.h"
#include "ledger/ledger_index.h"

namespace chainsift {
namespace {

constexpr size_t kMostVouched = 2048;

bool is_transaction(const Segment& segment, size_t row) {
  return segment.kind.empty() || segment.kind[row] == TransferKind::kTransaction;
}

// Whether the account's stored transactions account for this nonce, or one of them was watched.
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
                                            Position& position) {
  const LedgerIndex index(before.segments());
  absl::flat_hash_set<uint64_t> judged(position.vouched.begin(), position.vouched.end());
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
    if (nonce == 0 || (account && is_explained(index, *account, nonce, position.first_block))) {
      position.vouched.push_back(key);
    } else {
      late.push_back(address);
    }
  }
  return late;
}

void drop_needless_vouchers(const Ledger& ledger, Position& position) {
  if (!ledger.segments().empty()) {
    const Segment& segment = ledger.segments().back();
    absl::flat_hash_set<uint64_t> senders;
    for (size_t row = 0; row < segment.size(); ++row) {
      if (is_transaction(segment, row)) senders.insert(ledger.key(segment.from[row]));
    }
    std::erase_if(position.vouched, [&](uint64_t key) { return senders.contains(key); });
  }
  while (position.vouched.size() > kMostVouched) position.vouched.pop_front();
}

}  // namespace chainsift
