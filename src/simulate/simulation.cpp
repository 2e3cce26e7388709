#include "simulate/simulation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "simulate/region.h"

namespace chainsift {
namespace {

constexpr uint64_t kDefaultAccounts = 8000;
constexpr uint64_t kMinAccounts = 24;
constexpr uint64_t kMinDensity = 3;  // Transfers for each account.
constexpr uint64_t kDefaultDensity = 10;
constexpr uint64_t kMaxTransfers = 500'000'000;
// A region's balances and plans stay in the processor's cache.
constexpr uint64_t kRegionAccounts = 8192;

World make_world(const SimulationSettings& settings) {
  uint64_t accounts = settings.accounts;
  if (accounts == 0) {
    accounts = settings.transfers == 0
                   ? kDefaultAccounts
                   : std::max(kMinAccounts, settings.transfers / kDefaultDensity);
  }
  if (accounts < kMinAccounts) fail<UsageError>("--accounts must be at least {}", kMinAccounts);
  const uint64_t transfers = settings.transfers != 0
                                 ? settings.transfers
                                 : std::min(kMaxTransfers, accounts * kDefaultDensity);
  if (transfers < kMinDensity * accounts) {
    fail<UsageError>("{} need at least {}: raise --transfers or lower --accounts",
                     counted(accounts, "account"), counted(kMinDensity * accounts, "transfer"));
  }
  const auto abnormal = static_cast<uint64_t>(std::llround(settings.abnormal_share * accounts));
  return {.accounts = accounts,
          .transfers = transfers,
          .abnormal = std::max<uint64_t>(abnormal, settings.abnormal_share > 0 ? 1 : 0),
          .regions = piece_count(accounts, kRegionAccounts),
          .seconds = settings.days * kDay,
          .labelled_share = settings.labelled_share};
}

}  // namespace

Options SimulationSettings::options() {
  return {
      {"accounts", &accounts, "How many accounts; 0 means a tenth of --transfers, or else 8,000", 0,
       1e8},
      {"transfers", &transfers, "About how many transfers; 0 means ten for each account", 0,
       kMaxTransfers},
      {"abnormal-share", &abnormal_share, "The share of accounts that belong to a scheme", 0, 0.5},
      {"labelled-share", &labelled_share, "The share of accounts that get a label", 0, 1},
      {"days", &days, "How many days the ledger covers", 1, 3650},
  };
}

std::string_view role_name(SimulatedRole role) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"user", "miner", "mining-pool", "merchant", "exchange", "deposit-address", "fundraiser",
       "token-sale", "lending-pool", "rotating-wallet", "side-wallet", "market-maker", "phishing",
       "ponzi", "peel-chain", "fan-in", "cycle"});
  static_assert(kNames.size() == static_cast<size_t>(SimulatedRole::kCycle) + 1);
  return kNames[static_cast<size_t>(role)];
}

size_t Simulation::transfer_count() const {
  size_t count = 0;
  for (const auto& region : regions) count += region.size();
  return count;
}

Simulation simulate(const SimulationSettings& settings, uint64_t seed) {
  const World world = make_world(settings);
  Simulation simulation{seed};
  simulation.accounts.resize(world.accounts);
  simulation.regions.resize(world.regions);
  Progress progress("Simulating", world.regions);
  parallel_for(world.regions, 1, [&](size_t index, size_t) {
    Region region(world, index, seed, simulation.accounts);
    add_population(region);
    add_episodes(region);
    add_daily_life(region);
    simulation.regions[index] = region.settle();
    progress.advance();
  });
  return simulation;
}

}  // namespace chainsift
