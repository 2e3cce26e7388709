#include "ingest/services/recent_blocks.h"

#include <nlohmann/json.hpp>

namespace chainsift {
namespace {

constexpr const char* kKey = "recent-blocks";

}  // namespace

RecentBlocks::RecentBlocks(const nlohmann::json& progress)
    : runs_(progress.value(kKey, std::set<Run>())) {}

void RecentBlocks::save(nlohmann::json& progress) const {
  progress.erase(kKey);
  if (!runs_.empty()) progress[kKey] = runs_;
}

void RecentBlocks::add(std::span<const BlockHeader> headers, Block last_final) {
  const BlockHeader& last = headers.back();
  if (last.number <= last_final) return;
  runs_.emplace(std::max(headers.front().number, last_final + 1), last.number, last.hash);
}

std::vector<RecentBlocks::Run> RecentBlocks::check(ChainNode& node, Block last_final) {
  if (runs_.empty()) return {};
  std::vector<Block> numbers;
  numbers.reserve(runs_.size());
  for (const auto& [first, last, hash] : runs_) numbers.push_back(last);
  const std::vector<std::optional<BlockHeader>> headers = node.headers(numbers);
  std::vector<Run> undone;
  auto header = headers.begin();
  for (const Run& run : std::exchange(runs_, {})) {
    const std::optional<BlockHeader>& now = *header++;
    const auto& [first, last, hash] = run;
    if (now && now->hash == hash) {
      if (last > last_final) runs_.emplace(std::max(first, last_final + 1), last, hash);
      continue;
    }
    runs_.insert(run);
    // A node that is behind cannot tell.
    if (now) undone.push_back(run);
  }
  return undone;
}

}  // namespace chainsift
