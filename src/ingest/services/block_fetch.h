#pragma once

#include <string_view>

#include "ingest/services/memo.h"
#include "ingest/services/node.h"

namespace chainsift {

class FetchedStore;

// "A:B", or "A:" for all from A on. Throws UsageError.
BlockSpans::Span parse_block_span(std::string_view text);

struct BlockFetchReport {
  BlockSpans::Span span;  // As far as the node's blocks reach.
  size_t blocks = 0;      // Those that were not in the store.
};

// Stores the blocks that the store lacks, in steps that a kill does not undo. Blocks that are not
// final are taken only with `take_recent`, and are not recorded as held. Those of an earlier fetch
// that the chain has since left are replaced, whatever the span.
BlockFetchReport fetch_blocks(BlockSpans::Span span, bool take_recent, ChainNode& node,
                              FetchedStore& store);

}  // namespace chainsift
