#pragma once

#include "investigate/known.h"
#include "investigate/scene.h"

namespace chainsift {

// Transfers that an account received and sent, and their amounts in one asset.
struct Turnover {
  uint32_t receipts = 0;
  uint32_t spends = 0;
  double received = 0;
  double sent = 0;

  void add(bool is_spend, double amount);
  uint64_t transfers() const { return uint64_t{receipts} + spends; }
};

struct Counterparty {
  AccountId account;
  Turnover turnover;  // As the investigated account sees it. The counts are of every asset.
};

// Listed accounts first, then by amount, then by transfers.
std::vector<Counterparty> main_counterparties(const Graph& graph, const KnownAccounts& known,
                                              AccountId account, size_t most);

// The transfers of a short stretch of time, which ends with the last of them.
struct Period {
  Time time;
  Turnover turnover;
  double balance;  // All received less all sent, so it is below zero where receipts are missing.
};

// Of the graph's asset, or of all transfers where none has an amount in it.
std::vector<Period> timeline_of(const Graph& graph, AccountId account);

// What dealing with a labelled account says of the investigated one.
enum class Bearing : uint8_t { kRisk, kLoss, kNeutral };
std::string_view bearing_name(Bearing bearing);

// All that passed directly between the account and one listed account, in one asset.
struct Dealing {
  AccountId account;
  AssetId asset;
  Turnover turnover;
  Bearing bearing;
  bool empty_receipts = true;  // It was only sent transfers of zero, which nobody can refuse.
};

Bearing bearing_of(const Dealing& dealing, const Known& other, bool itself_listed);

struct AssetUse {
  AssetId asset;
  Turnover turnover;
};

// An account's transfers of every asset, but for poisoning and those to itself.
struct Activity {
  Time first = kNoTime;
  Time last = kNoTime;
  std::vector<AssetUse> assets;   // The most used first.
  std::vector<Dealing> dealings;  // In order of account, then asset.
};

Activity activity_of(const Scene& scene, const KnownAccounts& known, AccountId account);

}  // namespace chainsift
