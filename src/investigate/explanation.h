#pragma once

#include "detect/reasons.h"
#include "detect/scoring.h"
#include "investigate/exposure.h"

namespace chainsift {

// What the model and the labels make of an account: its row of a score file.
struct Assessment {
  Verdict verdict;
  std::vector<Reason> reasons;
  bool has_model = false;
};

Assessment assess(const Model* model, Workspace& workspace, const KnownAccounts& known,
                  AccountId account);

// One look-alike address in an account's history, or one target of it.
struct LookAlike {
  Poisoning first;
  uint32_t baits = 0;
  double paid = 0;  // Real money that the target went on to send it, in the explanation's asset.
};

struct Finding {
  Bearing bearing;
  std::string words;
};

// All that is shown of one account. Each list holds only its weightiest items.
struct Explanation {
  AccountId account;
  Assessment assessment;
  std::optional<AssetId> asset;
  std::vector<Finding> findings;

  Turnover turnover;  // The counts are of every asset.
  Time first, last;
  size_t counterparty_count;
  std::vector<AssetUse> assets;
  size_t asset_count;
  std::vector<Period> timeline;
  std::vector<Counterparty> counterparties;

  std::vector<Dealing> dealings;
  size_t dealing_count;
  double lost = 0;                        // To listed scams, less what Ponzi schemes paid back.
  std::vector<Exposure> exposure;         // Backward, then forward; none with no amounts.
  std::vector<Exposure> other_exposure;   // In its other main assets, for the findings.
  std::vector<AssetId> unchecked_assets;  // Those that were not followed, or not in full.

  PoisoningCounts poisonings;
  std::vector<LookAlike> look_alikes;
};

Explanation explain_account(const Scene& scene, const KnownAccounts& known, Assessment assessment,
                            const FollowSettings& settings);

}  // namespace chainsift
