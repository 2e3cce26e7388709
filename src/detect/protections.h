#pragma once

#include "detect/model.h"

namespace chainsift {

// The pipeline's outputs, save that labels nearby cannot alone flag a victim (an account that lost
// money to known abnormal ones) or a service (one that deals with anyone).
std::vector<float> protected_log_odds(const Model& model, Workspace& workspace,
                                      std::span<const AccountId> accounts);

}  // namespace chainsift
