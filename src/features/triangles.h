#pragma once

#include "features/workspace.h"

namespace chainsift {

// Transfers between two of an account's neighbours.
uint64_t transfers_among_neighbours(const Workspace& workspace, AccountId account);

}  // namespace chainsift
