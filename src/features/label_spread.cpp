#include "features/label_spread.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/sort.h"

namespace chainsift {
namespace {

uint32_t transfers_on(const Neighbour& neighbour, size_t side) {
  return side == 0 ? neighbour.received : neighbour.sent;
}

}  // namespace

template <size_t kLanes>
LabelSpread<kLanes>::LabelSpread(Graph graph, const KnownLabels& labels)
    : graph_(std::move(graph)),
      labels_(labels),
      rounds_left_(graph_.account_count(), Use::kSparse),
      places_(graph_.account_count(), Use::kSparse) {}

template <size_t kLanes>
void LabelSpread<kLanes>::make_room_for(AccountId account) {
  if ((rounds_left_[account] & kPasses) != 0) return;
  if (passers_ % kBlock == 0) {
    // Only the first block is likely to stay mostly empty.
    memory_.emplace_back(kBlock, memory_.empty() ? Use::kSparse : Use::kDense);
  }
  places_[account] = passers_++;
  rounds_left_[account] |= kPasses;
}

template <size_t kLanes>
void LabelSpread<kLanes>::want(AccountId account, uint8_t rounds, Work& work) {
  uint8_t& left = rounds_left_[account];
  if (left == 0) {
    const size_t parties = graph_.party_count(account);
    left = kSeen;
    for (size_t round = 0; round < kRounds; ++round) {
      left |= size_t{passes(parties, round)} << round;
    }
  }
  if ((left & rounds) == 0) return;
  make_room_for(account);
  for (size_t round = 0; round < kRounds; ++round) {
    if (((left & rounds) >> round & 1) != 0) work[round].push_back(account);
  }
  left &= ~rounds;
}

template <size_t kLanes>
void LabelSpread<kLanes>::want_around(std::span<const AccountId> centres, uint8_t rounds,
                                      Work& work) {
  for (size_t i = 0; i < centres.size(); ++i) {
    __builtin_prefetch(graph_.neighbours(centres[std::min(i + 8, centres.size() - 1)]).data());
    for (const Neighbour& neighbour : graph_.neighbours(centres[i])) {
      want(neighbour.account, rounds, work);
    }
  }
}

template <size_t kLanes>
void LabelSpread<kLanes>::prepare(std::span<const AccountId> accounts) {
  if (whole_rounds_ == kRounds) return;
  Work work;
  want_around(accounts, (1 << kRounds) - (1 << whole_rounds_), work);
  for (size_t round = kRounds - 1; round > whole_rounds_; --round) {
    want_around(work[round], 1 << (round - 1), work);
  }
  for (size_t round = 0; round < kRounds; ++round) run_round(work[round], round);
}

template <size_t kLanes>
void LabelSpread<kLanes>::spread_from_labels(size_t rounds) {
  if (rounds <= whole_rounds_) return;
  // What is known already must be passed on again, to lead the next round to its neighbours.
  rounds_left_ = Buffer<uint8_t>(graph_.account_count());
  memory_.clear();
  passers_ = 0;
  whole_rounds_ = 0;
  Work work;
  for (size_t round = 0; round < rounds; ++round) {
    want_around(round == 0 ? labels_.accounts() : work[round - 1], 1 << round, work);
    sort_keys(work[round]);
    run_round(work[round], round);
  }
  whole_rounds_ = rounds;
}

template <size_t kLanes>
void LabelSpread<kLanes>::run_round(std::span<const AccountId> accounts, size_t round) {
  parallel_for(accounts.size(), 512, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) __builtin_prefetch(graph_.neighbours(accounts[i]).data());
    for (size_t i = begin; i < end; ++i) {
      if (round > 0 && i + 4 < end) {
        for (const Neighbour& party : graph_.neighbours(accounts[i + 4])) prefetch(party.account);
      }
      pass_on(accounts[i], round);
    }
  });
}

template <size_t kLanes>
void LabelSpread<kLanes>::pass_on(AccountId account, size_t round) {
  // In doubles, so that the order of the neighbours does not show in the floats.
  std::array<std::array<std::array<double, kLanes>, 2>, 3> sums{};
  const auto add = [&](size_t sum, const Passed& from, size_t channel) {
    for (const size_t c : {0, 1}) {
      for (size_t lane = 0; lane < kLanes; ++lane) sums[sum][c][lane] += from[channel][c][lane];
    }
  };
  const auto shown = [&](AccountId labelled, size_t lane) {
    return kLanes == 1 || labels_.lane(labelled) != lane;
  };
  const std::span<const Neighbour> neighbours = graph_.neighbours(account);
  for (const Neighbour& neighbour : neighbours) {
    const AccountId other = neighbour.account;
    if (round == 0) {
      if (!labels_.has(other)) continue;
      for (const size_t s : {0, 1}) {
        for (size_t lane = 0; lane < kLanes; ++lane) {
          sums[s][labels_.abnormal(other)][lane] +=
              transfers_on(neighbour, s) > 0 && shown(other, lane);
        }
      }
    } else if (const Passed* from = passed_by(other); from != nullptr && round == 1) {
      for (const size_t s : {0, 1}) {
        if (transfers_on(neighbour, s) > 0) add(s, *from, kIn + s);
        add(2, *from, kIn + s);
      }
    } else if (from != nullptr) {
      add(0, *from, kAny2 + round - 2);
    }
  }

  const size_t first = kFirstChannel[round];
  const size_t channels = kFirstChannel[round + 1] - first;
  const bool known_normal = labels_.has(account) && !labels_.abnormal(account);
  const double share = 1 / static_cast<double>(neighbours.size());
  Passed& passed = *passed_by(account);
  for (size_t i = 0; i < channels; ++i) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      passed[first + i][0][lane] = sums[i][0][lane] * share;
      passed[first + i][1][lane] =
          known_normal && shown(account, lane) ? 0 : sums[i][1][lane] * share;
    }
  }
}

template <size_t kLanes>
Surroundings LabelSpread<kLanes>::around(AccountId account, size_t lane) const {
  Surroundings all;
  double leans = 0, leaning = 0;
  for (const Neighbour& neighbour : graph_.neighbours(account)) {
    const AccountId other = neighbour.account;
    if (labels_.has(other) && (kLanes == 1 || labels_.lane(other) != lane)) {
      for (const size_t s : {0, 1}) {
        all.direct[s][labels_.abnormal(other)] += transfers_on(neighbour, s) > 0;
      }
    }
    const Passed* passed = passed_by(other);
    if (passed == nullptr) continue;
    const auto add = [&](Evidence& sum, size_t channel) {
      for (const size_t c : {0, 1}) sum[c] += (*passed)[channel][c][lane];
    };
    Evidence its_own{};
    for (const size_t s : {0, 1}) {
      add(its_own, kIn + s);
      add(all.any_way[0], kIn + s);
      if (transfers_on(neighbour, s) == 0) continue;
      add(all.second[s][0], kIn);
      add(all.second[s][1], kOut);
      add(all.third[s], kInIn + s);
    }
    for (size_t hops = 3; hops <= 6; ++hops) add(all.any_way[hops - 2], kAny2 + hops - 3);
    if (const double sum = its_own[0] + its_own[1]; sum > 0) {
      const double lean = static_cast<float>(its_own[1] / sum);
      all.least_lean = leaning++ == 0 ? lean : std::min(all.least_lean, lean);
      all.most_lean = std::max(all.most_lean, lean);
      leans += lean;
    }
  }
  if (leaning > 0) all.mean_lean = leans / leaning;
  return all;
}

template <size_t kLanes>
std::span<std::byte> LabelSpread<kLanes>::passed_in(AccountId account, size_t round) {
  make_room_for(account);
  rounds_left_[account] = static_cast<uint8_t>(~0U << kRounds);  // Every flag, and no round.
  Passed& passed = *passed_by(account);
  return std::as_writable_bytes(
      std::span(passed.data() + kFirstChannel[round], passed.data() + kFirstChannel[round + 1]));
}

template <size_t kLanes>
std::span<const std::byte> LabelSpread<kLanes>::pass(AccountId account, size_t round) {
  const std::span<const std::byte> passed = passed_in(account, round);
  pass_on(account, round);
  return passed;
}

template class LabelSpread<1>;
template class LabelSpread<KnownLabels::kLanes>;

}  // namespace chainsift
