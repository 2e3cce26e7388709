#pragma once

#include <array>
#include <optional>

#include "features/motifs.h"
#include "ledger/graph.h"

namespace chainsift {

// Whether money that moved at `earlier` can move again at `later`. With no times, it always can.
inline bool follows(Time earlier, Time later) {
  return earlier <= later && later - earlier <= kMotifWindow;
}

// Whether a path from `origin` may run through the account.
inline bool is_passable(const Graph& graph, AccountId account, AccountId origin) {
  return account != origin && graph.degree(account).total() <= kMotifTransfers;
}

// The passable accounts, but for those whose only transfer leads to them.
class Waypoints {
 public:
  explicit Waypoints(const Graph& graph) : graph_(graph) {}
  // For when many will be asked about: a bit for each stays in the cache, and a degree does not.
  explicit Waypoints(const Workspace& workspace);

  bool has(AccountId account) const {
    return bits_.empty() ? by_degree(account) : (bits_[account / 64] >> account % 64 & 1) != 0;
  }

 private:
  bool by_degree(AccountId account) const {
    const uint64_t transfers = graph_.degree(account).total();
    return transfers > 1 && transfers <= kMotifTransfers;
  }

  const Graph& graph_;
  std::vector<uint64_t> bits_;
};

// A single path away from an account, which each hop extends by reading one account alone.
// In a peel chain each account sends on most of what it got, in one transfer. In single file each
// has one sender, or one recipient.
struct Trail {
  static constexpr size_t kKinds = 4;  // Peeling upstream and downstream, then single file.
  static constexpr uint8_t kLongest = 4;

  Event hop;  // The last one, whose `other` is where the trail has got to.
  AccountId origin;
  uint8_t kind;
  uint8_t length;

  bool peels() const { return kind < 2; }
  size_t side() const { return kind % 2; }
};

// None for a trail that has no first hop, and so a length of 0.
std::optional<Trail> start_trail(const Graph& graph, AccountId account, uint8_t kind);
// False when the trail has ended.
bool extend_trail(const Graph& graph, Trail& trail);

using TrailLengths = std::array<uint8_t, Trail::kKinds>;
TrailLengths trail_lengths(const Graph& graph, const Waypoints& waypoints, AccountId account);

}  // namespace chainsift
