#include "distribute/post.h"

#include <algorithm>

#include "base/random.h"
#include "ledger/likeness.h"

namespace chainsift::distribute {

uint32_t home_of_address(std::string_view canonical, uint64_t key, uint32_t partitions) {
  const uint32_t look = look_of(canonical);
  return mix(look != 0 ? look : key) % partitions;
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
