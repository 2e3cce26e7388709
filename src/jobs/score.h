#pragma once

#include "jobs/input.h"
#include "jobs/model_choice.h"
#include "output/table.h"

namespace chainsift {

struct ScoreJob : Job {
  ModelChoice model;
  std::string accounts_path;
  bool all = false;
  double base_rate = 0;
  int reasons = 1000;

  Options options();
  // Writes the rows of a score file.
  void run(const OpenWriter& open);
};

}  // namespace chainsift
