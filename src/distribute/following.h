#pragma once

#include "distribute/sketch.h"
#include "features/trails.h"

// Trails travel to the home of each account that they reach, a hop a round.
namespace chainsift::distribute {

static_assert(Trail::kLongest < kRounds);

// In round 0. It also keeps the histories that trails can run through.
void start_trails(Post& post, const Shard& shard);
void follow_trails(Post& post, uint32_t round);
// By the shard's numbers.
std::vector<TrailLengths> read_trail_lengths(Post& post, const Shard& shard);

}  // namespace chainsift::distribute
