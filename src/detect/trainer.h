#pragma once

#include <optional>

#include "detect/model.h"
#include "detect/presumed.h"
#include "ledger/labels.h"

namespace chainsift {

// A pipeline was fitted without some of the training accounts, and then asked about them.
struct Holdout {
  TrainingAccounts learned;
  TrainingAccounts held_out;
  std::vector<float> raw;
};

// Trains models on one ledger. Work that needs no labels is shared between them.
class Trainer {
 public:
  // The ledger must outlive it.
  Trainer(const Ledger& ledger, Basis basis, uint64_t seed);
  // For a ledger that only names a sample of accounts, whose rows all come from elsewhere.
  Trainer(const Ledger& ledger, Basis basis, uint64_t seed, PopulationSample sample,
          Elsewhere elsewhere);

  // `hidden` accounts are not drawn as unlabelled ones: they are some test's.
  Model train(const Recipe& recipe, std::span<const LabelledAccount> labelled,
              std::span<const AccountId> hidden = {});

  // Those that the last model was calibrated on.
  std::span<const Holdout> holdouts() const { return holdouts_; }

  Workspace& workspace() { return workspace_; }
  FamilyFitter& fitter(const FeatureSettings& settings);

 private:
  Basis basis_;
  uint64_t seed_;
  Workspace workspace_;
  std::optional<PopulationSample> sample_;
  std::optional<FamilyFitter> fitter_;
  std::vector<Holdout> holdouts_;
};

// How many unlabelled accounts training draws evenly: to learn from beside labels of both classes,
// and to check a threshold that rests on few normal labels.
size_t background_size(const Recipe& recipe, size_t labels);
constexpr size_t kSampleAtLarge = 5000;

bool is_blocklist(std::span<const LabelledAccount> labelled);
std::vector<AccountId> accounts_of(std::span<const LabelledAccount> labelled);
TrainingAccounts classes_of(std::span<const LabelledAccount> labelled);
std::vector<AccountId> all_accounts(const Ledger& ledger);

// A fold for each example, with every class spread evenly over them.
std::vector<uint32_t> stratified_folds(std::span<const uint8_t> classes, size_t folds,
                                       Random& random);

}  // namespace chainsift
