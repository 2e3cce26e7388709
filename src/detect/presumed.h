#pragma once

#include "features/catalogue.h"

// Unlabelled accounts that training takes for normal. `taken` accounts are never drawn.
namespace chainsift {

// All that the draws ask about an account.
struct Stature {
  Time first_seen;
  uint16_t activity;
  bool hub;
};
Stature stature_of(const Workspace& workspace, AccountId account);

// Some accounts that stand for those of a ledger too large to list, by their numbers.
struct PopulationSample {
  std::vector<Stature> statures;
  std::vector<bool> even;  // The others were picked as hubs or for their strata, or have labels.
  uint64_t unlabelled;     // How many accounts could be drawn from the whole ledger.
};

// The accounts of a workspace, which may be such a sample. Both must outlive it.
class Population {
 public:
  explicit Population(const Workspace& workspace, const PopulationSample* sample = nullptr)
      : workspace_(workspace), sample_(sample) {}

  const PopulationSample* sample() const { return sample_; }
  Time first_seen(AccountId account) const;
  size_t activity(AccountId account) const;
  bool is_hub(AccountId account) const;

  // All that may be drawn, and an even draw from those.
  std::vector<AccountId> free(const std::vector<bool>& taken) const;
  std::vector<AccountId> draw(std::vector<AccountId> accounts, size_t count, Random& random) const;

 private:
  const Workspace& workspace_;
  const PopulationSample* sample_;
};

// Accounts of about the same activity that began in about the same period, and how many of each
// kind a blocklist's comparison group wants.
class Strata {
 public:
  static constexpr size_t kPeriods = 10;  // The list's eighths, and the times before and after.
  static constexpr size_t kActivities = 4 * 65;
  using ByPeriod = std::array<size_t, kPeriods>;

  explicit Strata(std::span<const Stature> abnormal);

  size_t period(Time first_seen) const;
  const ByPeriod& wanted(size_t activity) const { return wanted_[activity]; }
  size_t size() const { return size_; }  // Of the whole group.

 private:
  size_t size_;
  std::vector<uint64_t> bounds_;
  std::vector<ByPeriod> wanted_;
};

// For a blocklist. Half are drawn to match the abnormal accounts in activity and period, so that a
// model cannot merely learn who was crawled. The rest are drawn evenly.
std::vector<AccountId> comparison_group(const Population& population,
                                        std::span<const AccountId> abnormal,
                                        const std::vector<bool>& taken, Random& random);

// For labels of both classes. Those mostly sit on whole histories, while most of a ledger is
// fragments and hubs, which a model that never saw them would accuse. This draws about `count`.
// Of the accounts that resemble labelled ones it takes at most one in twenty, since those are the
// very ones that the user wants judged.
std::vector<AccountId> background_accounts(FamilyFitter& fitter, const Population& population,
                                           std::span<const AccountId> labelled,
                                           const std::vector<bool>& taken, size_t count,
                                           Random& random);
// It adds so many hubs.
constexpr size_t hubs_among(size_t count) { return 1 + count / 200; }

}  // namespace chainsift
