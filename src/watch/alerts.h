#pragma once

#include "detect/scoring.h"
#include "watch/alert_log.h"

namespace chainsift {

// An alert, with reasons, for each account that the model flags and that has none standing.
void raise_flags(const Model& model, Workspace& workspace, std::span<const Verdict> verdicts,
                 const Position& position, AlertLog& log);

// An alert for each row that moves something between a listed account and one that is not. Later
// ones of the same day, between the same two, the same way, in the same asset and of the same order
// of magnitude, add none.
void raise_dealings(const Workspace& workspace, std::span<const LedgerRow> rows,
                    std::span<const LabelledAccount> labelled, AlertLog& log);

}  // namespace chainsift
