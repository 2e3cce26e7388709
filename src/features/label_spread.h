#pragma once

#include <array>
#include <vector>

#include "base/buffer.h"
#include "base/random.h"
#include "ledger/graph.h"

namespace chainsift {

// Evidence comes in two classes: normal, then abnormal.
using Evidence = std::array<double, 2>;

// What known labels say of one account. Of two sides, the first is upstream (its senders).
struct Surroundings {
  std::array<Evidence, 2> direct{};
  std::array<std::array<Evidence, 2>, 2>
      second{};                       // By the side of the first hop, then the second.
  std::array<Evidence, 2> third{};    // Three hops, all the same way.
  std::array<Evidence, 5> any_way{};  // Two to six hops, whatever their direction.
  // The abnormal share of each counterparty's labelled counterparties.
  double least_lean = -1, most_lean = -1, mean_lean = -1;
};

// Each account's label, by number.
class KnownLabels {
 public:
  // A labelled account is described without the labels of its own lane, its own among them.
  static constexpr size_t kLanes = 8;
  static size_t lane_of(uint64_t key) { return mix(key) % kLanes; }

  explicit KnownLabels(size_t accounts) : codes_(accounts, Use::kSparse) {}

  void set(AccountId account, bool abnormal, size_t lane) {
    if (!has(account)) accounts_.push_back(account);
    codes_[account] = 1 | size_t{abnormal} << 1 | lane << 2;
  }
  bool has(AccountId account) const { return codes_[account] != 0; }
  bool abnormal(AccountId account) const { return (codes_[account] & 2) != 0; }
  size_t lane(AccountId account) const { return codes_[account] >> 2; }
  std::span<const AccountId> accounts() const { return accounts_; }

 private:
  Buffer<uint8_t> codes_;
  std::vector<AccountId> accounts_;
};

// Spreads labels along links, a round a hop. An account divides what it passes on by its number of
// counterparties, a hub passes on nothing, and one that is known normal passes on no risk.
// With one lane all labels count; with KnownLabels::kLanes, each lane lacks its own.
template <size_t kLanes>
class LabelSpread {
 public:
  static constexpr size_t kRounds = 5;
  // The most counterparties that an account may have to pass on each round.
  static constexpr std::array<size_t, kRounds> kMostParties = {1000, 100, 30, 30, 30};
  // An account with one counterparty could only pass back what came from there.
  static constexpr bool passes(size_t parties, size_t round) {
    return parties > 1 && parties <= kMostParties[round];
  }

  LabelSpread(Graph graph, const KnownLabels& labels);

  // Works out whatever these accounts' counterparties pass on, unless it is known already.
  void prepare(std::span<const AccountId> accounts);
  // Works out the first rounds for every account, outwards from the labels, at a cost that follows
  // what those reach. With all rounds, every account is prepared.
  void spread_from_labels(size_t rounds);
  // For a prepared account, from any thread.
  Surroundings around(AccountId account, size_t lane) const;
  void prefetch(AccountId party) const {
    const Passed* passed = passed_by(party);
    __builtin_prefetch(passed);
    __builtin_prefetch(passed != nullptr ? &passed->back() : nullptr);
  }

  // In place of `prepare`, for a part of a graph: the floats that an account passes on in a round,
  // to be filled in from another part, or worked out here from those of the round before.
  std::span<std::byte> passed_in(AccountId account, size_t round);
  std::span<const std::byte> pass(AccountId account, size_t round);

 private:
  enum Channel : uint8_t { kIn, kOut, kInIn, kOutOut, kAny2, kAny3, kAny4, kAny5, kChannels };
  // Where each round's channels begin.
  static constexpr std::array kFirstChannel = {kIn, kInIn, kAny3, kAny4, kAny5, kChannels};
  using Passed = std::array<std::array<std::array<float, kLanes>, 2>, kChannels>;
  using Work = std::array<std::vector<AccountId>, kRounds>;

  static constexpr uint8_t kSeen = 0x80, kPasses = 0x40;
  static constexpr size_t kBlock = (8 << 20) / sizeof(Passed);

  // Null for an account that passes on nothing, as most do. The bytes that say so stay in the
  // cache.
  Passed* passed_by(AccountId account) const {
    if ((rounds_left_[account] & kPasses) == 0) return nullptr;
    return &memory_[places_[account] / kBlock][places_[account] % kBlock];
  }
  void make_room_for(AccountId account);
  void want(AccountId account, uint8_t rounds, Work& work);
  void want_around(std::span<const AccountId> centres, uint8_t rounds, Work& work);
  void run_round(std::span<const AccountId> accounts, size_t round);
  void pass_on(AccountId account, size_t round);

  Graph graph_;
  const KnownLabels& labels_;
  size_t whole_rounds_ = 0;      // Those that are worked out for every account.
  Buffer<uint8_t> rounds_left_;  // A bit for each round that it has yet to pass, and the two above.
  Buffer<uint32_t> places_;      // In the blocks of memory.
  std::vector<Buffer<Passed>> memory_;
  uint32_t passers_ = 0;
};

}  // namespace chainsift
