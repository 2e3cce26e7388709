#pragma once

#include "ledger/store.h"

namespace chainsift {

// "000007.rows" and "000007.index"
std::array<std::string, 2> segment_file_names(uint64_t number);

// Appends the segment, and its index, from their files. Brings the facts' times up to date.
void map_segment(const std::string& folder, StoredSegment& stored, Check check, Ledger& ledger);

// Writes a segment that follows the ledger's, indexes it, and appends it from its files.
StoredSegment write_segment(const std::string& folder, uint64_t number, Segment segment,
                            std::span<const Asset> new_assets, Ledger& ledger);

}  // namespace chainsift
