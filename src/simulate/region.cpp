#include "simulate/region.h"

#include <algorithm>
#include <cmath>

namespace chainsift {
namespace {

// In units. Fees leave the payer's balance, and are no transfer.
constexpr int64_t kFee = 42;
constexpr int64_t kLeast = 10;
constexpr int64_t kMost = 4'000'000'000;

int64_t to_units(double coins) {
  return std::clamp<double>(std::round(coins * kUnitsInCoin), kLeast, kMost);
}

}  // namespace

Region::Region(const World& whole, uint64_t index, uint64_t seed,
               std::span<SimulatedAccount> accounts)
    : world(whole),
      random(seed, index),
      index_(index),
      first_(first_of(index)),
      accounts_(accounts.subspan(first_, world.part(world.accounts, index))),
      exchanges_(size()) {
  for (uint32_t& exchange : exchanges_) {
    exchange = random.chance(0.25) ? first_ : first_of(popular(world.regions));
    exchange += popular(world.exchanges());
  }
  plans_.reserve(world.part(world.transfers, index) + 1);
}

uint32_t Region::open(SimulatedRole role, uint32_t count) {
  auto& sizes = fold_sizes_[is_abnormal(role)];
  // The emptiest fold, with ties broken at random.
  size_t fold = random.below(kSimulatedFolds);
  for (size_t other = 0; other < sizes.size(); ++other) {
    if (sizes[other] < sizes[fold]) fold = other;
  }
  sizes[fold] += count;
  for (SimulatedAccount& account : accounts_.subspan(opened_, count)) {
    account = {role, static_cast<uint8_t>(fold), random.chance(world.labelled_share)};
  }
  opened_ += count;
  return first_ + opened_ - count;
}

Person& Region::enrol(uint32_t account, double joins, double leaves, double activity) {
  tickets_.insert(tickets_.end(), static_cast<size_t>(std::min(activity, 2000.0)), people.size());
  return people.emplace_back(Person{account, account, std::max(joins, 0.0),
                                    std::min(leaves, world.seconds), log_normal(0.3, 1.4)});
}

void Region::plan(double time, uint32_t from, uint32_t to, double amount, AmountRule rule) {
  if (from == to) return;
  const auto second = static_cast<Time>(std::clamp(time, 0.0, world.seconds - 1));
  plans_.push_back({kSimulationStart + second, from, to, rule, amount});
}

void Region::deposit(double time, uint32_t from, uint32_t address, double amount, AmountRule rule) {
  plan(time, from, address, amount, rule);
  plan(later(time, 40 * kMinute), address, exchange_of(address), 1, AmountRule::kShare);
}

std::vector<SimulatedTransfer> Region::settle() {
  std::ranges::stable_sort(plans_, {}, &Plan::time);
  struct Purse {
    int64_t units = 0;
    Time last_used = kSimulationStart;
    bool used = false;
  };
  // The last stands for every account of another region, whose owner never learns of the money.
  std::vector<Purse> purses(size() + 1);
  const auto purse = [&](uint32_t account) -> Purse& {
    return purses[std::min(account - first_, size())];
  };
  const auto pay = [&](std::vector<SimulatedTransfer>& list, uint32_t from, uint32_t to, Time time,
                       int64_t units) {
    list.push_back({from, to, time, static_cast<uint32_t>(units)});
    purse(from) = {purse(from).units - units - kFee, time, true};
    purse(to) = {purse(to).units + units, time, true};
  };

  // Each withdrawal that nobody planned takes the place of an optional payment.
  std::vector<SimulatedTransfer> payments, withdrawals;
  size_t allowed = 0;
  for (const Plan& plan : plans_) {
    const bool over = payments.size() + withdrawals.size() > allowed++;
    if (over && plan.rule == AmountRule::kOptional) continue;
    const int64_t spendable = std::min(purse(plan.from).units - kFee, kMost);
    int64_t units = plan.rule == AmountRule::kShare ? static_cast<int64_t>(spendable * plan.amount)
                                                    : to_units(plan.amount);
    if (plan.rule == AmountRule::kUpTo) units = std::min(units, spendable);
    if (units < kLeast) continue;
    if (units > spendable && plan.rule != AmountRule::kIssued) {
      const double lead =
          std::min(log_normal(2 * kHour, 2), (plan.time - purse(plan.from).last_used) / 2.0);
      const int64_t wanted = to_units(typed(plan.amount * (1 + log_normal(1.5, 1.3)), 0.4));
      pay(withdrawals, exchange_of(plan.from), plan.from, plan.time - static_cast<Time>(lead),
          std::max(wanted, units - spendable));
    }
    pay(payments, plan.from, plan.to, plan.time, units);
  }
  plans_ = {};
  for (uint32_t account = first_; account < first_ + size(); ++account) {
    if (purse(account).used) continue;
    // An exchange that nobody chose still has a customer.
    const bool exchange = account < first_ + world.exchanges();
    pay(withdrawals, exchange ? account : exchange_of(account),
        exchange ? anyone().account : account, kSimulationStart + random.below(world.seconds),
        to_units(log_normal(0.3, 1.4)));
  }

  std::ranges::stable_sort(withdrawals, {}, &SimulatedTransfer::time);
  std::vector<SimulatedTransfer> transfers(withdrawals.size() + payments.size());
  std::ranges::merge(withdrawals, payments, transfers.begin(), {}, &SimulatedTransfer::time,
                     &SimulatedTransfer::time);
  return transfers;
}

double Region::log_normal(double median, double spread) {
  return median * std::exp(spread * random.normal());
}

uint32_t Region::popular(uint64_t count) {
  return std::min<uint64_t>(std::pow(count + 1, random.uniform()), count) - 1;
}

double Region::later(double time, double delay) {
  const double wait = log_normal(delay, 1);
  const double left = world.seconds - time;
  return time + (wait < left / 2 ? wait : left * random.uniform(0, 0.5));
}

double Region::typed(double amount, double chance) {
  if (!random.chance(chance)) return amount;
  const double step = std::pow(10, std::floor(std::log10(amount)) - random.below(2));
  return std::round(amount / step) * step;
}

Person& Region::anyone() { return people[tickets_[random.below(tickets_.size())]]; }

Person& Region::someone_at(double time) {
  for (int attempt = 0; attempt < 50; ++attempt) {
    Person& person = anyone();
    if (person.active_at(time)) return person;
  }
  return anyone();
}

uint32_t Region::exchange_of(uint32_t account) const { return exchanges_[account - first_]; }

uint32_t Region::any_merchant() {
  const uint32_t first = random.chance(0.7) ? first_ : first_of(popular(world.regions));
  return first + world.exchanges() + popular(world.merchants());
}

uint32_t Region::any_stranger() {
  const uint32_t first = first_of(random.below(world.regions));
  return first + world.exchanges() + world.merchants() + random.below(world.least_people());
}

}  // namespace chainsift
