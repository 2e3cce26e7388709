#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ledger/transfer.h"

namespace chainsift {

// A store's memo is a JSON object with a key for each writer: "fetch" and "watch".

// An empty object if the writer has left nothing.
nlohmann::json memo_part(std::string_view memo, const std::string& writer);
// The other writers' parts are kept.
std::string with_memo_part(std::string_view memo, const std::string& writer,
                           const nlohmann::json& part);

// Runs of blocks, each from its first to its last, in order and apart.
struct BlockSpans {
  using Span = std::pair<Block, Block>;
  std::vector<Span> spans;

  void add(Span span);
  // The runs of `wanted` that are not here.
  std::vector<Span> lacking(Span wanted) const;
};

// The blocks that `fetch --rpc` has stored whole.
BlockSpans fetched_blocks(std::string_view memo);

}  // namespace chainsift
