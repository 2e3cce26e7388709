#pragma once

#include "nn/parameter.h"

namespace chainsift {

struct AdamSettings {
  double rate = 0.001;
  double mean_decay = 0.9;
  double square_decay = 0.999;
};

// Kingma and Ba's optimiser.
class Adam {
 public:
  Adam(Parameters parameters, AdamSettings settings);

  // Moves the weights against their gradients, and clears the gradients.
  void step();

 private:
  Parameters parameters_;
  AdamSettings settings_;
  std::vector<std::vector<float>> means_;
  std::vector<std::vector<float>> squares_;
  int steps_ = 0;
};

}  // namespace chainsift
