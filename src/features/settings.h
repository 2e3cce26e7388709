#pragma once

#include <string>

#include "base/options.h"
#include "learn/node2vec.h"

namespace chainsift {

struct FeatureSettings {
  int least_transfers = 0;
  int embedding_size = 8;
  int sequence_length = 15;
  int attention_size = 8;
  int heads = 4;
  std::string gate = "sigmoid";
  int epochs = 10;
  std::string graph_input = "statistical";
  int gcn_steps = 100;
  std::string gcn_loss = "balanced";
  int svd_rank = 64;
  int adjacency_columns = 8000;
  std::string repeats = "count";
  Node2VecSettings node2vec;

  Options options();
};

}  // namespace chainsift
