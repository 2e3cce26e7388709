#pragma once

#include "distribute/driver.h"
#include "distribute/shard.h"

// Which unlabelled accounts the driver hears of, for training to draw from. An account's lot is a
// hash of its address and the seed, so the sample does not depend on the partitions.
namespace chainsift::distribute {

struct SampledAccount {
  std::string address;
  GlobalId id;
  Stature stature;
  bool even;
};

struct Sample {
  std::vector<SampledAccount> accounts;
  uint64_t unlabelled = 0;  // In the whole ledger.
};

// In round 1. It reports the labelled accounts, and keeps the others for the two steps below.
void note_statures(Post& post, const Orders& orders, const Shard& shard,
                   const Workspace& workspace);
void count_unlabelled(Post& post, const Orders& orders);
void report_sample(Post& post, const Orders& orders);

// On the driver. The first reads the reports of round 1.
std::vector<SampledAccount> read_sampled(std::span<const Letter> reports, uint32_t partitions);
// Enough for an even draw of `even` accounts, for `hubs` hubs, and for the comparison group of the
// `listed` accounts, if any.
Sample sample_unlabelled(Driver& driver, size_t even, size_t hubs, std::vector<Stature> listed,
                         uint64_t seed);

}  // namespace chainsift::distribute
