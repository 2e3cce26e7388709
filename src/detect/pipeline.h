#pragma once

#include <functional>

#include "detect/recipe.h"
#include "features/catalogue.h"
#include "ledger/labels.h"

namespace chainsift {

class NearbyLabels;

// Blank ones are as they would be with no label anywhere near.
enum class LabelColumns : bool { kFilled, kBlank };

// A fitted recipe, from accounts to the classifier's log-odds.
struct Pipeline {
  std::vector<NamedFamily> families;
  std::shared_ptr<const Fusion> fusion;          // May be null.
  std::shared_ptr<const Classifier> classifier;  // Null for an anomaly score.

  std::optional<double> gan_check;  // See Balanced. It is not saved.

  std::vector<Feature> features() const;
  bool reads_amounts_or_times() const;
  bool knows(Workspace& workspace, AccountId account) const;

  // Null when it reads no labels.
  const NearbyLabels* nearby_labels() const;
  // They join the labels that it remembers, and overrule them.
  void take_labels(const Labels& fresh);
  void blank_label_columns(Matrix& rows) const;

  // The families' columns side by side.
  Matrix rows(Workspace& workspace, std::span<const AccountId> accounts) const;
  std::vector<float> log_odds(Workspace& workspace, std::span<const AccountId> accounts,
                              LabelColumns labels = LabelColumns::kFilled) const;
  std::vector<float> log_odds_of(Matrix rows) const;

  // Hands the rows over a block at a time, so that no table of all accounts is ever held.
  void for_each_block(
      Workspace& workspace, std::span<const AccountId> accounts,
      const std::function<void(std::span<const AccountId> block, Matrix rows)>& use) const;

  void save(Writer& writer) const;
  static Pipeline load(Reader& reader);
};

std::string describe_gan_check(double share_told_apart);

// A pipeline that lacks only its classifier, and what that is to learn from.
struct Prepared {
  Pipeline pipeline;
  Examples examples;
};

Prepared prepare(const Recipe& recipe, FamilyFitter& fitter, const TrainingAccounts& training,
                 uint64_t seed);
// One for each training set.
std::vector<Pipeline> fit_pipelines(const Recipe& recipe, FamilyFitter& fitter,
                                    std::span<const TrainingAccounts* const> sets, uint64_t seed);

}  // namespace chainsift
