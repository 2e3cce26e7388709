#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "ingest/services/node.h"

namespace chainsift {

// The blocks that a fetch stored before they were final.
class RecentBlocks {
 public:
  // The first and the last of linked blocks, and the hash of the last, which vouches for them all.
  using Run = std::tuple<Block, Block, std::string>;

  // From the "fetch" part of a memo, and back.
  explicit RecentBlocks(const nlohmann::json& progress);
  void save(nlohmann::json& progress) const;

  bool empty() const { return runs_.empty(); }
  // Notes those of the headers that come after `last_final`.
  void add(std::span<const BlockHeader> headers, Block last_final);
  void forget(const Run& run) { runs_.erase(run); }
  // Forgets the blocks that have become final, and returns the runs that the chain has left.
  std::vector<Run> check(ChainNode& node, Block last_final);

 private:
  std::set<Run> runs_;
};

}  // namespace chainsift
