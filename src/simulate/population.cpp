// The ordinary accounts of a region, and what they do from day to day.

#include <algorithm>
#include <cmath>

#include "simulate/region.h"

namespace chainsift {
namespace {

double moment_of(Region& region, const Person& person) {
  return region.random.uniform(person.joins, person.leaves);
}

void add_person(Region& region, SimulatedRole role) {
  const double span = region.world.seconds;
  const double activity = std::pow(1 - region.random.uniform(), -1 / 1.2);  // Pareto.
  const double wished = region.log_normal(std::sqrt(activity) / 60, 1.9);
  const double life = span * wished / (1 + wished);
  const double joins = region.random.uniform(0, span - life);
  const Person& person = region.enrol(region.open(role), joins, joins + life, activity);
  if (role == SimulatedRole::kMiner) return;
  const double amount = region.typed(region.log_normal(3 * person.usual_amount, 1), 0.4);
  if (region.people.size() > 1 && region.random.chance(0.3)) {
    const uint32_t giver = region.someone_at(person.joins).account;
    region.plan(person.joins, giver, person.account, amount, AmountRule::kOptional);
  } else {
    region.plan(person.joins, region.exchange_of(person.account), person.account, amount,
                AmountRule::kIssued);
  }
}

void pay_miner(Region& region, uint32_t pool, const Person& miner) {
  const double payouts = 1 + std::min(region.log_normal(region.world.density() / 2, 0.8), 1e5);
  const double interval = (miner.leaves - miner.joins) / payouts;
  for (int i = 0; i + 1 <= payouts; ++i) {
    region.plan(miner.joins + interval * (i + region.random.uniform(0, 0.1)), pool, miner.account,
                region.log_normal(miner.usual_amount, 0.1), AmountRule::kIssued);
  }
}

void open_deposit_address(Region& region, Person& owner) {
  owner.deposit_address =
      region.deposit_addresses.emplace_back(region.open(SimulatedRole::kDepositAddress));
  region.deposit(moment_of(region, owner), owner.account, owner.deposit_address,
                 region.typed(region.log_normal(owner.usual_amount, 1), 0.4), AmountRule::kFixed);
}

// A merchant pays wages and banks its takings.
void run_merchant(Region& region, uint32_t merchant) {
  const uint32_t address =
      region.deposit_addresses[region.random.below(region.deposit_addresses.size())];
  const double payments = region.log_normal(region.world.density(), 0.7);
  for (int i = 0; i < payments; ++i) {
    const double time = region.random.uniform(0, region.world.seconds);
    if (region.random.chance(0.5)) {
      region.deposit(time, merchant, address, region.random.uniform(0.5, 1), AmountRule::kShare);
    } else {
      const Person& worker = region.someone_at(time);
      region.plan(time, merchant, worker.account, region.typed(worker.usual_amount, 0.7),
                  AmountRule::kUpTo);
    }
  }
}

}  // namespace

void add_population(Region& region) {
  const World& world = region.world;
  for (uint32_t i = 0; i < world.exchanges(); ++i) region.open(SimulatedRole::kExchange);
  std::vector<uint32_t> merchants(world.merchants());
  for (uint32_t& merchant : merchants) merchant = region.open(SimulatedRole::kMerchant);

  std::vector<uint32_t> pools(1 + region.size() / 3000);
  const uint32_t rest =
      region.unopened() - pools.size() - lookalike_count(region) - region.abnormal_count();
  const uint32_t deposit_addresses = 1 + rest / 7;
  const uint32_t people = rest - deposit_addresses;
  const uint32_t miners = 1 + people / 40;
  for (uint32_t i = 0; i < people; ++i)
    add_person(region, i < miners ? SimulatedRole::kMiner : SimulatedRole::kUser);

  for (uint32_t& pool : pools) pool = region.open(SimulatedRole::kMiningPool);
  for (uint32_t i = 0; i < miners; ++i) {
    pay_miner(region, pools[region.popular(pools.size())], region.people[i]);
  }
  for (uint32_t i = 0; i < deposit_addresses; ++i) open_deposit_address(region, region.people[i]);
  for (const Person& person : region.people) {
    // Many empty their wallet when they leave, as the schemes do.
    if (region.random.chance(0.6)) continue;
    if (person.deposit_address != person.account) {
      region.deposit(person.leaves, person.account, person.deposit_address, 1, AmountRule::kShare);
    } else {
      region.plan(person.leaves, person.account, region.someone_at(person.leaves).account, 1,
                  AmountRule::kShare);
    }
  }
  for (const uint32_t merchant : merchants) run_merchant(region, merchant);
}

void add_daily_life(Region& region) {
  Random& random = region.random;
  while (region.wants_plans()) {
    Person& person = region.anyone();
    const double time = moment_of(region, person);
    const double amount = region.log_normal(person.usual_amount, 1);
    const double choice = random.uniform();
    if (choice < 0.25 && person.deposit_address != person.account) {
      const double share = random.chance(0.5) ? 1 : random.uniform(0.2, 1);
      region.deposit(time, person.account, person.deposit_address, share, AmountRule::kShare);
    } else if (choice < 0.45) {
      region.plan(time, person.account, region.any_merchant(), region.typed(amount / 2, 0.2),
                  AmountRule::kOptional);
    } else {
      if (!person.last_payee || !person.last_payee->active_at(time) || random.chance(0.3)) {
        person.last_payee = &region.someone_at(time);
      }
      const bool abroad = region.world.regions > 1 && random.chance(0.05);
      region.plan(time, person.account, abroad ? region.any_stranger() : person.last_payee->account,
                  region.typed(amount, 0.5), AmountRule::kOptional);
    }
  }
}

}  // namespace chainsift
