#pragma once

#include "detect/model.h"
#include "jobs/input.h"
#include "output/table.h"

namespace chainsift {

struct FeaturesJob : Job {
  std::string model_path;
  std::optional<Model> given_model;  // In place of the path.
  std::vector<std::string> families;
  bool describe = false;
  std::string asset;
  uint64_t seed = 1;

  Options options();
  void run(const OpenWriter& open) const;
};

}  // namespace chainsift
