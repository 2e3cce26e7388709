#pragma once

#include "detect/scoring.h"
#include "watch/alert_log.h"

namespace chainsift {

// An alert, with reasons, for each account that the model flags and that has none standing.
void raise_flags(const Model& model, Workspace& workspace, std::span<const Verdict> verdicts,
                 const Position& position, AlertLog& log);

// An alert for each row of the last segment that moves something between a listed account
// and one that is not. Later ones of the same day, between the same two, the same way and in the
// same asset, add none.
void raise_dealings(const Workspace& workspace, std::span<const LabelledAccount> labelled,
                    AlertLog& log);

}  // namespace chainsift
