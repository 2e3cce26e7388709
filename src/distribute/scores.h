#pragma once

#include <functional>

#include "detect/model.h"
#include "distribute/orders.h"
#include "output/table.h"

namespace chainsift::distribute {

struct ScoreRequest {
  std::optional<Model> model;  // Otherwise the built-in one.
  std::optional<Labels> labels;
  double base_rate = 0;
  uint64_t reasons = 1000;
};

// Scores every account. The rows stay in the partitions, as letters of the kind kScores. The result
// is what open_scores needs to read them.
std::string score(Cluster& cluster, ScoreRequest request);

// Hands over the blocks of a score file's rows that such a letter holds.
void open_scores(std::string_view outcome, std::string_view letter,
                 const std::function<void(const Table&)>& take);
// A block with no rows, for its columns.
Table score_columns(bool with_labels);

// The last step of scoring, in a partition.
void score_shard(Post& post, const Orders& orders);

}  // namespace chainsift::distribute
