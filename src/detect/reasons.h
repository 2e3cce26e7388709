#pragma once

#include "detect/pipeline.h"

namespace chainsift {

struct Reason {
  std::string words;  // With the account's own figures: "41 of 43 senders paid it only once".
  float log_odds;     // How much it adds to the classifier's output.
};

// For each account, up to `most` facts that raise its score, strongest first, by their exact
// Shapley values. A pipeline that fuses its features, or has no trees, gives none.
std::vector<std::vector<Reason>> find_reasons(const Pipeline& pipeline, Workspace& workspace,
                                              std::span<const AccountId> accounts, size_t most);

}  // namespace chainsift
