#pragma once

#include <map>
#include <mutex>

#include "ledger/ledger.h"

namespace chainsift {

// Addresses that are looked for again and again in a ledger that grows. Each segment is searched
// once. Any thread may use it.
class AddressList {
 public:
  struct Match {
    AccountId account;
    uint32_t place;  // In the list.
    uint64_t key;
  };

  // They are canonical, and must outlive it.
  explicit AddressList(std::vector<std::string_view> addresses)
      : addresses_(std::move(addresses)) {}

  // In order of account.
  std::vector<Match> matches_in(const Ledger& ledger) const;

 private:
  std::vector<Match> search(const Segment& segment) const;

  std::vector<std::string_view> addresses_;
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<uint64_t, uint32_t>> keys_;  // With their places, in order.
  mutable std::map<std::weak_ptr<IndexSlot>, std::vector<Match>, std::owner_less<>> found_;
};

}  // namespace chainsift
