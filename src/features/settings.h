#pragma once

#include <string>

#include "base/options.h"

namespace chainsift {

struct FeatureSettings {
  int embedding_size = 8;
  int sequence_length = 15;
  int attention_size = 8;
  int heads = 4;
  std::string gate = "sigmoid";
  int epochs = 10;
  std::string graph_input = "statistical";
  int gcn_steps = 100;
  std::string gcn_loss = "balanced";

  Options options();
};

}  // namespace chainsift
