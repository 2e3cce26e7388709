#include "ledger/address_list.h"

#include <algorithm>

#include "ledger/address.h"

namespace chainsift {

std::vector<AddressList::Match> AddressList::search(const Segment& segment) const {
  std::vector<Match> matches;
  for (const auto& [key, place] : keys_) {
    if (const auto account = segment.find(addresses_[place], key)) {
      matches.push_back({*account, place, key});
    }
  }
  // Only addresses with the same key can be out of order.
  if (!std::ranges::is_sorted(matches, {}, &Match::account)) {
    std::ranges::sort(matches, {}, &Match::account);
  }
  return matches;
}

std::vector<AddressList::Match> AddressList::matches_in(const Ledger& ledger) const {
  const std::scoped_lock lock(mutex_);
  if (keys_.empty()) {
    for (const std::string_view address : addresses_) {
      keys_.emplace_back(address_key(address), keys_.size());
    }
    std::ranges::sort(keys_);
  }
  std::erase_if(found_, [](const auto& entry) { return entry.first.expired(); });
  std::vector<Match> all;
  for (const Segment& segment : ledger.segments()) {
    auto found = found_.find(segment.index_slot);
    if (found == found_.end()) found = found_.emplace(segment.index_slot, search(segment)).first;
    all.insert(all.end(), found->second.begin(), found->second.end());
  }
  return all;
}

}  // namespace chainsift
