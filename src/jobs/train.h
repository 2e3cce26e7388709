#pragma once

#include "evaluate/evaluation.h"
#include "jobs/input.h"

namespace chainsift {

struct TrainedModel {
  Model model;
  size_t labelled_accounts = 0;
  std::optional<Evaluation> held_out;  // None when training held no label out.
};

struct TrainJob : Job {
  std::string method = methods().front().name;
  Flags recipe;  // Changes to the method.
  std::string group_column;
  std::string asset;
  uint64_t seed = 1;

  Options options();
  // Throws UsageError when the options disagree.
  Recipe checked_recipe() const;
  TrainedModel run() const;
};

// The score above which the model flags.
double threshold_score(const Model& model);

}  // namespace chainsift
