#pragma once

#include "distribute/post.h"
#include "ingest/read_ledger.h"

// From pieces of the input to each partition's own ledger.
namespace chainsift::distribute {

// Sends each transfer of a piece to the homes of its two accounts. `loaded` is the piece as read
// with `settings`. Throws Error for an input whose rows can only be understood all together.
std::vector<Letter> deal_transfers(const LoadedLedger& loaded, const ReadSettings& settings,
                                   uint32_t partitions, uint64_t piece);

// On the driver: gives the pieces' notes, and the chain that they agree on.
std::string sum_up_pieces(std::span<const Letter> reports);

// All that was dealt to a partition, with repeats left out.
Ledger gather_transfers(Post& post);

// Throws Error for a token that is there with its decimals and without.
[[noreturn]] void refuse_mixed_units(const Asset& asset);

}  // namespace chainsift::distribute
