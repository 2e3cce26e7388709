#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/random.h"
#include "simulate/simulation.h"

namespace chainsift {

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;

// What all regions agree on. Each numbers its exchanges, merchants and people first, in equal
// counts, so that any region can name another's without waiting for it.
struct World {
  uint64_t accounts, transfers, abnormal, regions;
  double seconds, labelled_share;

  // How much of a total falls to the regions before this one, and to this one.
  uint64_t before(uint64_t total, uint64_t region) const { return total * region / regions; }
  uint64_t part(uint64_t total, uint64_t region) const {
    return before(total, region + 1) - before(total, region);
  }
  double density() const { return static_cast<double>(transfers) / accounts; }
  uint32_t exchanges() const { return 1 + accounts / regions / 1500; }
  uint32_t merchants() const { return 1 + accounts / regions / 80; }
  uint32_t least_people() const { return accounts / regions / 8; }
};

// How a planned payment gets its amount when its time comes.
enum class AmountRule : uint8_t {
  kFixed,     // So many coins. A payer who lacks them first withdraws from its exchange.
  kOptional,  // The same, but dropped when the region is over its count of transfers.
  kUpTo,      // So many coins, or as many as the payer has.
  kShare,     // A share of the payer's balance.
  kIssued,    // From an exchange's reserve or a pool's block rewards, which the ledger omits.
};

// An account with a daily life.
struct Person {
  uint32_t account;
  uint32_t deposit_address;  // Its own account when it has none.
  double joins, leaves;
  double usual_amount;
  const Person* last_payee = nullptr;  // Set only once everyone is enrolled.

  bool active_at(double time) const { return joins <= time && time <= leaves; }
};

// Some thousands of accounts. Their payments are planned in any order, with times in seconds from
// the ledger's start, and then settled in time order against their balances.
class Region {
 public:
  Region(const World& whole, uint64_t index, uint64_t seed, std::span<SimulatedAccount> accounts);

  // Opens `count` accounts of one fold, and returns the first.
  uint32_t open(SimulatedRole role, uint32_t count = 1);
  uint32_t unopened() const { return accounts_.size() - opened_; }
  // Gives an account a daily life. `activity` is 1 for the least busy.
  Person& enrol(uint32_t account, double joins, double leaves, double activity);

  void plan(double time, uint32_t from, uint32_t to, double amount, AmountRule rule);
  // A payment to a deposit address, which its exchange soon sweeps.
  void deposit(double time, uint32_t from, uint32_t address, double amount, AmountRule rule);
  bool wants_plans() const { return plans_.size() < world.part(world.transfers, index_); }
  std::vector<SimulatedTransfer> settle();

  double log_normal(double median, double spread);
  // From 0 to count - 1, by Zipf's law.
  uint32_t popular(uint64_t count);
  // A moment about `delay` after `time`, before the ledger ends.
  double later(double time, double delay);
  // With the given chance, the amount as a person would type it.
  double typed(double amount, double chance);

  // A person, the busy more often; the second form tries for one who is active at that time.
  Person& anyone();
  Person& someone_at(double time);
  uint32_t exchange_of(uint32_t account) const;
  uint32_t any_merchant();
  uint32_t any_stranger();

  uint32_t size() const { return accounts_.size(); }
  uint32_t abnormal_count() const { return world.part(world.abnormal, index_); }

  const World& world;
  Random random;
  std::vector<Person> people;
  std::vector<uint32_t> deposit_addresses;

 private:
  struct Plan {
    Time time;
    uint32_t from, to;
    AmountRule rule;
    double amount;
  };

  uint32_t first_of(uint64_t region) const { return world.before(world.accounts, region); }

  uint64_t index_;
  uint32_t first_;
  std::span<SimulatedAccount> accounts_;
  uint32_t opened_ = 0;
  std::array<std::array<uint32_t, kSimulatedFolds>, 2> fold_sizes_{};  // Normal, abnormal.
  std::vector<uint32_t> exchanges_;                                    // Each account's.
  std::vector<uint32_t> tickets_;  // Places in `people`, repeated by activity.
  std::vector<Plan> plans_;
};

// The stages of a region, in order.
void add_population(Region& region);
void add_episodes(Region& region);
void add_daily_life(Region& region);

// How many accounts of a region belong to honest episodes.
inline uint32_t lookalike_count(const Region& region) { return region.size() / 12; }

}  // namespace chainsift
