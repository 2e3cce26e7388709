#pragma once

#include "detect/model.h"
#include "distribute/orders.h"

namespace chainsift::distribute {

struct TrainRequest {
  Recipe recipe;
  Labels labels;
  std::string asset;
  uint64_t seed = 1;
  // The driver hears the addresses of at least so many unlabelled accounts, for training to draw
  // from. Where that is all of them, the model is the one that one machine would train.
  size_t pool = 100'000;
};

Model train(Cluster& cluster, const TrainRequest& request);

// In a partition: reports the rows of the accounts that the driver asked for.
void describe_accounts(Post& post, const Orders& orders);

}  // namespace chainsift::distribute
