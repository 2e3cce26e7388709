// Five shapes of dealing. Each is played by a scheme and by honest accounts, who differ in degree.

#include <algorithm>
#include <array>
#include <cmath>

#include "simulate/region.h"

namespace chainsift {
namespace {

struct Episode {
  SimulatedRole role;
  uint32_t first, count;  // Its accounts.
  bool shady;             // How it behaves, which is not always what it is.
  double start;
  double patience;  // How long money usually rests.
  double crowd;     // Scales the number of transfers.
};

// Schemes favour a few deposit addresses, so that known ones point to others.
void cash_out(Region& region, const Episode& episode, double time, uint32_t from, double share) {
  const size_t count = region.deposit_addresses.size();
  const bool favoured = region.random.chance(episode.shady ? 0.5 : 0.02);
  const uint32_t address =
      region.deposit_addresses[region.random.below(favoured ? 1 + count / 40 : count)];
  region.deposit(time, from, address, share, AmountRule::kShare);
}

// Somebody puts money into the episode's first account.
void seed_money(Region& region, const Episode& episode) {
  const double amount = 0.5 + region.log_normal(episode.shady ? 8 : 2, 1.4);
  region.plan(episode.start, region.someone_at(episode.start).account, episode.first,
              region.typed(amount, episode.shady ? 0.2 : 0.6), AmountRule::kFixed);
}

int head_count(Region& region, const Episode& episode, double usual) {
  const double count = region.log_normal(usual * episode.crowd, 0.9);
  return 2 + static_cast<int>(std::min(count, region.world.density() * region.size() / 50));
}

// Many pay one account in a burst: phishing, a fundraiser or a token sale.
void collect(Region& region, const Episode& episode) {
  Random& random = region.random;
  const bool sale = episode.role == SimulatedRole::kTokenSale;
  const double length = region.log_normal(episode.shady || sale ? kDay : 4 * kDay, 1);
  const double emptied = episode.shady ? random.uniform(0, 0.7) : random.uniform(0, 0.1);
  const double round = episode.shady ? random.uniform(0.1, 0.6) : random.uniform(0.4, 0.95);
  const double refunded = episode.shady ? 0 : random.uniform(0, sale ? 0.3 : 0.1);
  const int payers = head_count(region, episode, sale ? 20 : 9);
  double last = episode.start;
  for (int i = 0; i < payers; ++i) {
    const double time = region.later(episode.start, length);
    const Person& payer = region.someone_at(time);
    const double amount = region.typed(region.log_normal(payer.usual_amount, 1), round);
    if (i > 0 && random.chance(emptied)) {
      region.plan(time, payer.account, episode.first, 1, AmountRule::kShare);
    } else {
      region.plan(time, payer.account, episode.first, amount, AmountRule::kFixed);
    }
    if (random.chance(refunded)) {
      region.plan(region.later(time, length), episode.first, payer.account, amount,
                  AmountRule::kUpTo);
    }
    if (random.chance(episode.shady ? 0.15 : 0.05)) {
      cash_out(region, episode, region.later(time, episode.patience), episode.first, 1);
    }
    last = std::max(last, time);
  }
  cash_out(region, episode, region.later(last, episode.patience), episode.first,
           random.chance(episode.shady ? 0.9 : 0.5) ? 1 : random.uniform(0.3, 1));
}

// Investors pay in and are paid back. A Ponzi scheme pays the early ones well out of the stakes of
// the later ones; a lending pool pays most of them a little.
void invest(Region& region, const Episode& episode) {
  Random& random = region.random;
  const int investors = head_count(region, episode, 16);
  const double gap = region.log_normal(episode.shady ? 12 * kDay : 30 * kDay, 0.8) / investors;
  const double yield = episode.shady ? random.uniform(1.05, 2) : random.uniform(1, 1.15);
  const double repaid = episode.shady ? random.uniform(0.2, 0.6) : random.uniform(0.45, 1);
  double time = episode.start;
  for (int i = 0; i < investors; ++i) {
    time = region.later(time, gap);
    const Person& investor = region.someone_at(time);
    const double stake = region.typed(region.log_normal(investor.usual_amount, 1), 0.7);
    region.plan(time, investor.account, episode.first, stake, AmountRule::kFixed);
    if (episode.shady ? i < repaid * investors : random.chance(repaid)) {
      region.plan(region.later(time, gap * investors / 4), episode.first, investor.account,
                  stake * yield, AmountRule::kUpTo);
    }
  }
  cash_out(region, episode, region.later(time, episode.patience), episode.first,
           episode.shady ? 1 : random.uniform(0.02, 0.4));
}

// Each account spends a little and passes the rest on: a peel chain, or a wallet that takes a new
// address after each purchase.
void peel(Region& region, const Episode& episode) {
  seed_money(region, episode);
  double time = episode.start;
  for (uint32_t i = 0; i < episode.count; ++i) {
    const uint32_t account = episode.first + i;
    time = region.later(time, episode.patience);
    const double share = region.random.uniform(0.03, 0.3);
    if (region.random.chance(episode.shady ? 0.75 : 0.25)) {
      cash_out(region, episode, time, account, share);
    } else {
      region.plan(time, account, region.any_merchant(), share, AmountRule::kShare);
    }
    time = region.later(time, 5 * kMinute);
    if (i + 1 < episode.count) {
      region.plan(time, account, account + 1, 1, AmountRule::kShare);
    } else {
      cash_out(region, episode, time, account, 1);
    }
  }
}

// Several accounts take in money and forward it to the first: mules, or one owner's side wallets.
void gather(Region& region, const Episode& episode) {
  Random& random = region.random;
  const double usual = region.log_normal(episode.shady ? 1.5 : 0.5, 1.2);
  const uint32_t source = region.someone_at(episode.start).account;
  const bool one_source = random.chance(episode.shady ? 0.6 : 0.25);
  double last = episode.start;
  for (uint32_t mule = episode.first + 1; mule < episode.first + episode.count; ++mule) {
    const int receipts = head_count(region, episode, 1) - 1;
    for (int i = 0; i < receipts; ++i) {
      double time = region.later(episode.start, 3 * kDay);
      const double amount = region.log_normal(usual, episode.shady ? 0.2 : 0.9);
      region.plan(time, one_source ? source : region.someone_at(time).account, mule,
                  region.typed(amount, 0.4), AmountRule::kFixed);
      if (i + 1 < receipts && random.chance(episode.shady ? 0.1 : 0.6)) continue;
      time = region.later(time, episode.patience);
      const bool keeps_a_cut = random.chance(episode.shady ? 0.7 : 0.2);
      region.plan(time, mule, episode.first, keeps_a_cut ? random.uniform(0.9, 0.98) : 1,
                  AmountRule::kShare);
      last = std::max(last, time);
    }
  }
  cash_out(region, episode, region.later(last, episode.patience), episode.first, 1);
}

// Money goes round a ring: wash trading, or a market maker that rebalances its wallets.
void circle(Region& region, const Episode& episode) {
  seed_money(region, episode);
  const uint32_t hops = head_count(region, episode, 1.5) * episode.count;
  const double least_passed = region.random.uniform(episode.shady ? 0.9 : 0.4, 1);
  double time = episode.start;
  for (uint32_t hop = 0; hop < hops; ++hop) {
    time = region.later(time, episode.patience);
    region.plan(time, episode.first + hop % episode.count,
                episode.first + (hop + 1) % episode.count, region.random.uniform(least_passed, 1),
                AmountRule::kShare);
  }
  cash_out(region, episode, region.later(time, episode.patience), episode.first, 1);
}

struct Shape {
  void (*play)(Region&, const Episode&);
  SimulatedRole scheme, honest;
  double share;           // Of the accounts in episodes.
  uint32_t fewest, most;  // Accounts in one episode.
};

constexpr std::array<Shape, 6> kShapes = {{
    {collect, SimulatedRole::kPhishing, SimulatedRole::kFundraiser, 0.25, 1, 1},
    {collect, SimulatedRole::kPhishing, SimulatedRole::kTokenSale, 0.10, 1, 1},
    {invest, SimulatedRole::kPonzi, SimulatedRole::kLendingPool, 0.10, 1, 1},
    {peel, SimulatedRole::kPeelChain, SimulatedRole::kRotatingWallet, 0.22, 3, 8},
    {gather, SimulatedRole::kFanIn, SimulatedRole::kSideWallet, 0.20, 3, 8},
    {circle, SimulatedRole::kCycle, SimulatedRole::kMarketMaker, 0.13, 3, 5},
}};

void play(Region& region, const Shape& shape, uint32_t count, bool abnormal, double crowd) {
  Random& random = region.random;
  const SimulatedRole role = abnormal ? shape.scheme : shape.honest;
  const double span = region.world.seconds;
  Episode episode{.role = role, .first = region.open(role, count), .count = count, .crowd = crowd};
  // Some schemes are careful, and some honest people are hasty.
  episode.shady = random.chance(abnormal ? 0.92 : 0.03);
  episode.start = random.uniform(0, 0.97 * span);
  episode.patience = region.log_normal(episode.shady ? kHour : kDay, 1.2);
  shape.play(region, episode);

  for (uint32_t account = episode.first; account < episode.first + count; ++account) {
    if (!random.chance(episode.shady ? 0.25 : 0.4)) continue;
    const double life = region.log_normal(span / 15, 1);
    region.enrol(account, episode.start - life * random.uniform(), episode.start + life, 1);
  }
}

}  // namespace

void add_episodes(Region& region) {
  const uint32_t players = lookalike_count(region) + region.abnormal_count();
  // Episodes take about the same share of the transfers, however many accounts play them.
  const double crowd = (region.world.density() - 2.5) * region.size() / (players * 62.0);
  for (const bool abnormal : {false, true}) {
    std::array<double, kShapes.size()> played{};
    for (uint32_t left = abnormal ? region.abnormal_count() : lookalike_count(region); left > 0;) {
      size_t next = 0;  // The shape that is furthest behind its share.
      for (size_t i = 1; i < kShapes.size(); ++i) {
        if (kShapes[i].fewest <= left &&
            played[i] / kShapes[i].share < played[next] / kShapes[next].share) {
          next = i;
        }
      }
      const Shape& shape = kShapes[next];
      const uint32_t count =
          shape.fewest + region.random.below(std::min(shape.most, left) - shape.fewest + 1);
      play(region, shape, count, abnormal, crowd);
      played[next] += count;
      left -= count;
    }
  }
}

}  // namespace chainsift
