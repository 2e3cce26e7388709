#pragma once

#include "distribute/post.h"
#include "ingest/read_ledger.h"

// From pieces of the input to each partition's own ledger.
namespace chainsift::distribute {

// Reads a piece, and sends each transfer to the homes of its two accounts. Throws as read_piece.
std::vector<Letter> deal_transfers(const std::string& input, const ReadSettings& settings,
                                   uint32_t partitions, uint64_t piece);

// All that was dealt to a partition, with repeats and copies of failed transactions left out.
Ledger gather_transfers(Post& post);

// Throws Error for a token that is there with its decimals and without.
[[noreturn]] void refuse_mixed_units(const Asset& asset);

}  // namespace chainsift::distribute
