#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "ledger/labels.h"
#include "ledger/ledger.h"
#include "output/table.h"

namespace chainsift {

struct SimulationSettings {
  uint64_t accounts = 0;
  uint64_t transfers = 0;
  double abnormal_share = 0.0375;
  double labelled_share = 1;
  int days = 365;

  Options options();
};

enum class SimulatedRole : uint8_t {
  kUser,
  kMiner,
  kMiningPool,
  kMerchant,
  kExchange,
  kDepositAddress,
  // Honest accounts that resemble the schemes.
  kFundraiser,
  kTokenSale,
  kLendingPool,
  kRotatingWallet,
  kSideWallet,
  kMarketMaker,
  // The schemes.
  kPhishing,
  kPonzi,
  kPeelChain,
  kFanIn,
  kCycle,
};

constexpr bool is_abnormal(SimulatedRole role) { return role >= SimulatedRole::kPhishing; }
// The label's category: "deposit-address", "peel-chain".
std::string_view role_name(SimulatedRole role);

constexpr int kSimulatedFolds = 5;
constexpr int kSimulatedDecimals = 5;
constexpr double kUnitsInCoin = 1e5;
constexpr Time kSimulationStart = 1'640'995'200;  // 2022-01-01

struct SimulatedAccount {
  SimulatedRole role = SimulatedRole::kUser;
  uint8_t fold = 0;  // The accounts of one scheme share theirs.
  bool labelled = true;
};

struct SimulatedTransfer {
  uint32_t from, to;  // Places in Simulation::accounts, which are not a ledger's numbers.
  Time time;
  uint32_t units;

  bool operator==(const SimulatedTransfer&) const = default;
};

struct Simulation {
  uint64_t seed = 0;
  std::vector<SimulatedAccount> accounts;  // Each has at least one transfer.
  // Each region's transfers, in time order. Regions are simulated apart, but pay each other.
  std::vector<std::vector<SimulatedTransfer>> regions;

  size_t transfer_count() const;
  // "0x" and 40 random hex digits.
  std::string address(uint32_t account) const;
};

// Throws UsageError for sizes that do not fit together.
Simulation simulate(const SimulationSettings& settings, uint64_t seed);

Ledger simulated_ledger(const Simulation& simulation);
// In order of address, with the fold as each label's group.
Labels simulated_labels(const Simulation& simulation);

struct SimulationFiles {
  std::string transfers, labels;
};

// Writes transfers.csv, .jsonl or .parquet, and labels.csv, creating the folder if need be.
SimulationFiles write_simulation(const Simulation& simulation, const std::string& folder,
                                 TableFormat format);

}  // namespace chainsift
