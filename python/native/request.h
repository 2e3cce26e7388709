#pragma once

#include "detect/model.h"
#include "jobs/input.h"

namespace chainsift {

// The arguments of one Python call, as the command line would have them.
struct Request {
  std::vector<std::string> paths;
  std::vector<std::string> label_paths;
  std::string accounts_path;
  std::string model_path;
  MemoryTables tables;
  std::optional<Ledger> ledger;
  std::optional<Model> model;
  Flags flags;

  // Sets the job's inputs, its `options` and the reading options. Other flags go to `recipe`.
  // Gives the number of threads that was asked for.
  int configure(Job& job, const Options& options, Flags* recipe = nullptr) const;
};

}  // namespace chainsift
