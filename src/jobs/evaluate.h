#pragma once

#include "evaluate/evaluation.h"
#include "jobs/input.h"

namespace chainsift {

struct EvaluateJob : Job {
  std::vector<std::string> method_list = {methods().front().name};
  Flags recipe;  // Changes to every method.
  SplitSettings split;
  std::string asset;
  uint64_t seed = 1;
  std::string report;

  Options options();
  // Throws UsageError when the options disagree.
  std::vector<Recipe> checked_recipes() const;
  Evaluation run() const;
};

}  // namespace chainsift
