#pragma once

#include <absl/container/flat_hash_map.h>

#include "distribute/shard.h"

namespace chainsift::distribute {

// Numbers for the accounts that a task hears of, in the order in which it does.
class Roll {
 public:
  Roll() = default;
  // Starts with the shard's accounts, under their numbers there.
  explicit Roll(const Shard& shard);

  AccountId number(GlobalId id);
  std::optional<AccountId> find(GlobalId id) const {
    const auto found = numbers_.find(id);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }
  GlobalId id(AccountId account) const { return ids_[account]; }
  size_t size() const { return ids_.size(); }

 private:
  absl::flat_hash_map<GlobalId, AccountId> numbers_;
  std::vector<GlobalId> ids_;
};

// Makes a graph of just the lists that some feature will read. An account of which it is told
// nothing has empty lists, and is too busy for a path to run through.
class Sketch {
 public:
  void set_degree(AccountId account, const Degree& degree) {
    degrees_.emplace_back(account, degree);
  }
  void set_history(AccountId account, std::span<const Event> events) {
    events_.add(account, events);
  }
  void set_neighbours(AccountId account, std::span<const Neighbour> parties) {
    neighbours_.add(account, parties);
  }

  // A ledger with no rows and no addresses, whose graph in that view has those lists.
  Ledger finish(size_t accounts, const GraphView& view = {}) &&;

 private:
  template <class T>
  struct Lists {
    std::vector<T> items;
    std::vector<std::pair<AccountId, uint32_t>> sizes;

    void add(AccountId account, std::span<const T> list) {
      items.insert(items.end(), list.begin(), list.end());
      sizes.emplace_back(account, list.size());
    }
    void flatten(size_t accounts, Column<uint32_t>& starts, Column<T>& flat) &&;
  };

  std::vector<std::pair<AccountId, Degree>> degrees_;  // A later one overrules an earlier.
  Lists<Event> events_;
  Lists<Neighbour> neighbours_;
};

}  // namespace chainsift::distribute
