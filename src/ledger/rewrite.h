#pragma once

#include "ledger/ledger.h"

namespace chainsift {

// Any thread may call it.
using RowTest = std::function<bool(const Segment&, size_t row)>;

// The kept rows of the segments from `first` on.
std::vector<Draft> redraft(const Ledger& ledger, size_t first, const RowTest& keep);

// The ledger with its segments from `first` on replaced by one, of the rows that are kept.
Ledger rewritten(const Ledger& ledger, size_t first, const RowTest& keep);

// Merges the last segments until each is larger than all after it. However a ledger of n rows grew,
// it then has at most log2(n) segments, and no row has been rewritten more often than that.
void merge_small_segments(Ledger& ledger);

}  // namespace chainsift
