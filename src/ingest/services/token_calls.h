#pragma once

#include "ingest/services/rpc.h"
#include "ingest/services/token_scales.h"

namespace chainsift {

// Asks each contract for its decimals and its symbol. One that gives none is settled without them,
// but none is settled on a failure of the node's own.
void settle_by_calls(Rpc& rpc, const std::vector<std::string>& contracts, TokenScales& scales);

}  // namespace chainsift
