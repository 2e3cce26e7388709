#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ingest/services/patience.h"
#include "ingest/services/reply_tables.h"

namespace chainsift {

class Rpc;

struct NodeSettings {
  std::string url;  // When empty, $CHAINSIFT_RPC_URL.
  std::string traces = "auto";
  int batch = 100;
  Patience patience;

  // --rpc, --traces, --batch, --timeout and --retries.
  Options options();
};

struct BlockHeader {
  Block number = kNoBlock;
  std::string hash;  // "0x...", in lower case.
  std::string parent;
  Time time = kNoTime;

  bool operator==(const BlockHeader&) const = default;
};

// A transaction, which counts towards its sender's nonce even if it failed.
struct SentNonce {
  std::string sender;  // Canonical.
  uint64_t nonce;
  Block block;
};

struct BlockRange {
  std::vector<BlockHeader> headers;  // In order, each the parent of the next.
  std::vector<Draft> drafts;         // For Ledger::append.
  std::vector<SentNonce> nonces;     // In the chain's order.
  SkippedRows skipped;
};

enum class BlockTag : uint8_t { kLatest, kFinalized };

// An EVM node, for one thread at a time. Each call retries as its patience allows, and then throws
// Unavailable if it may succeed later, Cancelled if it was stopped, and otherwise Error. No message
// holds the URL.
class ChainNode {
 public:
  // How far behind the latest block is taken for final where a node knows no `finalized`.
  static constexpr Block kAssumedFinality = 64;

  // Sends nothing. Throws UsageError if there is no URL, or a wrong one.
  explicit ChainNode(const NodeSettings& settings);
  ~ChainNode();

  uint64_t chain_id();
  // As a ledger names it: "ethereum", "chain 31337".
  std::string chain();

  BlockHeader head(BlockTag tag);
  // Nothing for a block that the node does not have.
  std::optional<BlockHeader> header(Block number);
  std::vector<std::optional<BlockHeader>> headers(std::span<const Block> numbers);

  // The blocks from `first` to `last`, both included: all of them, of one fork, or an error.
  BlockRange blocks(Block first, Block last, TokenScales& scales);

  // Whether `blocks` gives internal transfers. The first call asks the node about this block, and
  // says so if it has none.
  bool has_traces(Block block);

 private:
  enum class Tracer : uint8_t { kUntried, kParity, kGeth, kNone };
  struct Round;

  bool traces() const;
  void choose_tracer(const BlockHeader& block);
  void fetch_blocks(Block first, Block last, Round& round);
  bool fetch_block_receipts(Round& round);
  void fetch_each_receipt(Round& round);
  void fetch_traces(Round& round);
  void read_round(Block first, Block last, TokenScales& scales, BlockRange& range);

  std::unique_ptr<Rpc> rpc_;
  Tracer tracer_ = Tracer::kUntried;
  bool has_block_receipts_ = true;
  size_t round_blocks_ = 4;
};

}  // namespace chainsift
