#pragma once

#include "ingest/services/node.h"
#include "ingest/services/recent_blocks.h"
#include "watch/watcher.h"

namespace chainsift {

struct FollowerSettings {
  static constexpr int kUnset = -1;

  int confirmations = kUnset;
  int from_block = kUnset;
  int until_block = kUnset;
  double poll = 1;
  int stride = 500'000;

  Options options();
};

// What a node has that a watcher lacks. At most one of the first two is set.
struct ChainChange {
  std::optional<Block> fork;  // The last block that the two still share.
  std::optional<BlockRange> range;
  bool caught_up = true;  // After this change.
};

// Reads a chain for a watcher.
class Follower {
 public:
  Follower(ChainNode& node, const FollowerSettings& settings, const std::string& store,
           const Watcher& watcher, WatchMetrics& metrics);

  // Throws Unavailable while the node cannot be read, ChainMismatch, and Error if it refuses.
  ChainChange next();
  // Call it when the change is in the store.
  void stored() { scales_.save(); }

 private:
  // The last block that is settled enough, if any is.
  std::optional<Block> target(const BlockHeader& latest);
  Block first_block(Block target) const;
  void begin(Block target);
  void check_fetched_blocks();
  Block find_fork(Block latest);
  BlockRange read(Block first, Block target);

  ChainNode& node_;
  FollowerSettings settings_;
  const Watcher& watcher_;
  WatchMetrics& metrics_;
  TokenScales scales_;
  RecentBlocks fetched_early_;
  std::optional<Block> start_;
  size_t blocks_at_once_ = 4;
};

}  // namespace chainsift
