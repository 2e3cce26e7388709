#include "distribute/post.h"

#include <algorithm>

#include "base/random.h"
#include "ledger/likeness.h"

namespace chainsift::distribute {

std::vector<uint32_t> find_homes(const Ledger& ledger, uint32_t partitions) {
  std::vector<uint32_t> homes(ledger.account_count());
  for (AccountId account = 0; account < homes.size(); ++account) {
    const uint32_t look = look_of(ledger.address(account));
    homes[account] = mix(look != 0 ? look : ledger.key(account)) % partitions;
  }
  return homes;
}

Post::Post(uint32_t partitions, uint64_t sender, std::vector<Letter> inbox)
    : partitions_(partitions), sender_(sender) {
  std::ranges::sort(inbox, {}, &Letter::from);
  for (Letter& letter : inbox) inbox_.at(letter.kind).push_back(std::move(letter));
}

std::vector<Letter> Post::close() {
  std::vector<Letter> letters;
  for (uint32_t kind = 0; kind < kKindCount; ++kind) {
    for (uint32_t home = 0; home < outbox_[kind].size(); ++home) {
      std::string& bytes = outbox_[kind][home].bytes();
      if (bytes.empty()) continue;
      letters.push_back({home == partitions_ ? kDriver : static_cast<int32_t>(home), kind, sender_,
                         std::move(bytes)});
    }
  }
  return letters;
}

}  // namespace chainsift::distribute
