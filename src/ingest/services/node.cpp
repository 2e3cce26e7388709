#include "ingest/services/node.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstdlib>

#include "base/progress.h"
#include "ingest/chains.h"
#include "ingest/services/block_tables.h"
#include "ingest/services/rpc.h"
#include "ingest/services/token_calls.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

// Blocks are fetched and decoded in rounds of about this much JSON.
constexpr size_t kRoundBytes = size_t{16} << 20;
constexpr size_t kMostRoundBlocks = 500;

// The node is behind, or changed forks between two replies. The whole round is asked for again.
class Unsettled : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

const Node& result_of(const RpcAnswer& answer) {
  if (answer.result) return *answer.result;
  if (answer.fault == RpcFault::kNotFound) throw Unsettled(answer.problem);
  fail("{}{}", answer.problem,
       answer.fault == RpcFault::kPruned ? "; old blocks need an archive node" : "");
}

uint64_t number_in(std::string_view text, std::string_view what, uint64_t limit = UINT64_MAX) {
  const auto amount = Amount::parse(text);
  const auto number = amount ? amount->to_integer() : std::nullopt;
  if (!number || *number >= limit) fail("the node sent no valid {}", what);
  return *number;
}

std::string hash_in(std::string_view text) {
  if (text.size() != 66 || !std::ranges::all_of(text.substr(2), absl::ascii_isxdigit)) {
    fail("the node sent no valid block hash");
  }
  return absl::AsciiStrToLower(text);
}

BlockHeader header_of(const Node& block) {
  return {static_cast<Block>(number_in(block.text_of("number"), "block number", kNoBlock)),
          hash_in(block.text_of("hash")), hash_in(block.text_of("parentHash")),
          static_cast<Time>(number_in(block.text_of("timestamp"), "block time", kNoTime))};
}

RpcCall block_call(Block number, bool whole) {
  return {"eth_getBlockByNumber", fmt::format(R"(["{:#x}",{}])", number, whole)};
}

RpcCall trace_call(const BlockHeader& block, bool geth) {
  if (!geth) return {"trace_block", fmt::format(R"(["{:#x}"])", block.number)};
  return {"debug_traceBlockByHash", fmt::format(R"(["{}",{{"tracer":"callTracer"}}])", block.hash)};
}

void check_belongs(const Node& item, const BlockHeader& block) {
  const std::string_view hash = item.text_of("blockHash");
  if (!hash.empty() && hash != block.hash) {
    fail<Unsettled>("the chain changed while block {} was read", block.number);
  }
}

std::string url_of(const NodeSettings& settings) {
  if (!settings.url.empty()) return settings.url;
  const char* url = std::getenv("CHAINSIFT_RPC_URL");
  if (url == nullptr || *url == 0) {
    fail<UsageError>("give the node's URL with --rpc, or in CHAINSIFT_RPC_URL");
  }
  return url;
}

}  // namespace

struct ChainNode::Round {
  struct Entry {
    BlockHeader header;
    const Node* block;
    std::vector<const Node*> transactions;
  };

  std::vector<RpcAnswer> keep(std::vector<RpcAnswer> answers) {
    for (const RpcAnswer& answer : answers) replies.push_back(answer.result);
    return answers;
  }

  void add_receipts(const Entry& entry, std::span<const Node* const> receipts) {
    absl::flat_hash_set<std::string_view> hashes;
    for (const Node* receipt : receipts) {
      check_belongs(*receipt, entry.header);
      hashes.insert(receipt->text_of("transactionHash"));
      tables.add_receipt(*entry.block, *receipt);
    }
    for (const Node* transaction : entry.transactions) {
      if (hashes.contains(transaction->text_of("hash"))) continue;
      fail<Unsettled>("the node lacks receipts of block {}", entry.header.number);
    }
  }

  void add_traces(const Entry& entry, const Node& traces, bool geth) {
    size_t count = 0;
    for (const Node& trace : traces) {
      check_belongs(trace, entry.header);
      if (!geth) {
        tables.add_trace(*entry.block, trace);
        count += !trace.text_of("transactionHash").empty();
      } else if (count < entry.transactions.size()) {
        // Older nodes name no transaction, and all keep the block's order.
        const Node& transaction = *entry.transactions[count];
        const std::string_view named = trace.text_of("txHash");
        const Node* root = trace.find("result");
        if (root == nullptr || root->type != Node::kObject) break;
        if (!named.empty() && named != transaction.text_of("hash")) break;
        tables.add_calls(*entry.block, transaction, *root);
        ++count;
      }
    }
    if (count <
        (geth ? entry.transactions.size() : std::min<size_t>(entry.transactions.size(), 1))) {
      fail<Unsettled>("the node lacks traces of block {} (--traces none does without them)",
                      entry.header.number);
    }
  }

  std::vector<Entry> entries;
  std::vector<JsonValue> replies;
  BlockTables tables;
};

Options NodeSettings::options() {
  return Options{{"rpc", &url,
                  "The node's JSON-RPC URL; CHAINSIFT_RPC_URL keeps one with a key out of the list "
                  "of processes"},
                 {.name = "traces",
                  .field = &traces,
                  .help = "Which of the node's APIs gives internal transfers",
                  .choices = {"auto", "trace", "debug", "none"}},
                 {"batch", &batch, "The most calls in one request to the node", 1, 1000}} +
         patience.options();
}

ChainNode::ChainNode(const NodeSettings& settings)
    : rpc_(std::make_unique<Rpc>(Endpoint("the node", url_of(settings)), settings.patience,
                                 settings.batch)) {
  if (settings.traces == "trace") tracer_ = Tracer::kParity;
  if (settings.traces == "debug") tracer_ = Tracer::kGeth;
  if (settings.traces == "none") tracer_ = Tracer::kNone;
}

ChainNode::~ChainNode() = default;

uint64_t ChainNode::chain_id() {
  return number_in(result_of(rpc_->ask({"eth_chainId"})).text, "chain id");
}

std::string ChainNode::chain() { return chain_name(std::to_string(chain_id())); }

BlockHeader ChainNode::head(BlockTag tag) {
  if (tag == BlockTag::kLatest) {
    return header_of(result_of(rpc_->ask({"eth_getBlockByNumber", R"(["latest",false])"})));
  }
  const RpcAnswer answer = rpc_->ask({"eth_getBlockByNumber", R"(["finalized",false])"});
  if (answer.result) return header_of(*answer.result);
  const Block latest = head(BlockTag::kLatest).number;
  note(fmt::format(
      "The node names no finalized block, so those {} behind its latest count as final.",
      kAssumedFinality));
  return header_of(
      result_of(rpc_->ask(block_call(latest - std::min(latest, kAssumedFinality), false))));
}

std::optional<BlockHeader> ChainNode::header(Block number) {
  return headers(std::span(&number, 1)).front();
}

std::vector<std::optional<BlockHeader>> ChainNode::headers(std::span<const Block> numbers) {
  std::vector<RpcCall> calls;
  for (const Block number : numbers) calls.push_back(block_call(number, false));
  std::vector<std::optional<BlockHeader>> found;
  for (const RpcAnswer& answer : rpc_->ask(calls)) {
    found.emplace_back();
    if (answer.fault != RpcFault::kNotFound) found.back() = header_of(result_of(answer));
  }
  return found;
}

void ChainNode::choose_tracer(const BlockHeader& block) {
  const RpcAnswer parity = rpc_->ask(trace_call(block, false));
  const RpcAnswer geth = parity.result ? RpcAnswer() : rpc_->ask(trace_call(block, true));
  // A node that only lacks this block's has the API.
  if (parity.result || (!geth.result && parity.fault == RpcFault::kNotFound)) {
    tracer_ = Tracer::kParity;
  } else if (geth.result || geth.fault == RpcFault::kNotFound) {
    tracer_ = Tracer::kGeth;
  } else if (parity.fault == RpcFault::kPruned || geth.fault == RpcFault::kPruned) {
    note(
        "The node cannot trace old blocks, so what contracts paid out in the coin there is "
        "missing.");
  } else {
    tracer_ = Tracer::kNone;
    note(fmt::format("There are no traces, so what contracts pay out in the coin is missing: {}.",
                     (parity.fault == RpcFault::kNoMethod ? geth : parity).problem));
  }
}

bool ChainNode::traces() const { return tracer_ == Tracer::kParity || tracer_ == Tracer::kGeth; }

bool ChainNode::has_traces(Block block) {
  if (tracer_ == Tracer::kUntried) {
    // The genesis block cannot be traced.
    choose_tracer(header_of(result_of(rpc_->ask(block_call(std::max<Block>(block, 1), false)))));
  }
  return traces();
}

void ChainNode::fetch_blocks(Block first, Block last, Round& round) {
  std::vector<RpcCall> calls;
  for (Block number = first; number <= last; ++number) calls.push_back(block_call(number, true));
  for (const RpcAnswer& answer : round.keep(rpc_->ask(calls))) {
    const Block number = first + round.entries.size();
    if (answer.fault == RpcFault::kNotFound) fail<Unsettled>("the node has no block {}", number);
    const Node& block = result_of(answer);
    Round::Entry entry{header_of(block), &block};
    const Node* transactions = block.find("transactions");
    if (entry.header.number != number || transactions == nullptr) {
      fail("the node sent something else for block {}", number);
    }
    if (number > first && entry.header.parent != round.entries.back().header.hash) {
      fail<Unsettled>("the chain changed while block {} was read", number);
    }
    for (const Node& transaction : *transactions) {
      hash_in(transaction.text_of("hash"));
      entry.transactions.push_back(&transaction);
    }
    round.tables.add_transactions(block);
    round.entries.push_back(std::move(entry));
  }
}

bool ChainNode::fetch_block_receipts(Round& round) {
  std::vector<const Round::Entry*> entries;
  std::vector<RpcCall> calls;
  for (const Round::Entry& entry : round.entries) {
    if (entry.transactions.empty()) continue;
    entries.push_back(&entry);
    calls.push_back({"eth_getBlockReceipts", fmt::format(R"(["{}"])", entry.header.hash)});
  }
  const std::vector<RpcAnswer> answers = round.keep(rpc_->ask(calls));
  for (const RpcAnswer& answer : answers) {
    has_block_receipts_ = answer.fault != RpcFault::kNoMethod;
    // Some nodes have the method, but take no hash or will not send so much.
    if (!has_block_receipts_ || answer.fault == RpcFault::kRefused) return false;
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    std::vector<const Node*> receipts;
    for (const Node& receipt : result_of(answers[i])) receipts.push_back(&receipt);
    round.add_receipts(*entries[i], receipts);
  }
  return true;
}

void ChainNode::fetch_each_receipt(Round& round) {
  std::vector<RpcCall> calls;
  for (const Round::Entry& entry : round.entries) {
    for (const Node* transaction : entry.transactions) {
      calls.push_back(
          {"eth_getTransactionReceipt", fmt::format(R"(["{}"])", transaction->text_of("hash"))});
    }
  }
  const std::vector<RpcAnswer> answers = round.keep(rpc_->ask(calls));
  auto answer = answers.begin();
  for (const Round::Entry& entry : round.entries) {
    std::vector<const Node*> receipts(entry.transactions.size());
    for (const Node*& receipt : receipts) receipt = &result_of(*answer++);
    round.add_receipts(entry, receipts);
  }
}

void ChainNode::fetch_traces(Round& round) {
  std::vector<const Round::Entry*> traced;
  for (const Round::Entry& entry : round.entries) {
    // An empty block has a trace only if it was mined for a reward.
    const std::string_view work = entry.block->text_of("difficulty");
    const bool mined = !work.empty() && work != "0x0";
    if (entry.header.number > 0 && (mined || !entry.transactions.empty())) traced.push_back(&entry);
  }
  if (!traced.empty() && tracer_ == Tracer::kUntried) choose_tracer(traced.front()->header);
  if (!traces()) return;
  const bool geth = tracer_ == Tracer::kGeth;
  std::vector<RpcCall> calls;
  calls.reserve(traced.size());
  for (const Round::Entry* entry : traced) calls.push_back(trace_call(entry->header, geth));
  const std::vector<RpcAnswer> answers = round.keep(rpc_->ask(calls));
  for (size_t i = 0; i < traced.size(); ++i) {
    if (answers[i].fault == RpcFault::kNotFound && traced[i]->transactions.empty()) continue;
    if (!answers[i].result && answers[i].fault != RpcFault::kNotFound) {
      fail("{}; --traces none does without internal transfers", answers[i].problem);
    }
    round.add_traces(*traced[i], result_of(answers[i]), geth);
  }
}

void ChainNode::read_round(Block first, Block last, TokenScales& scales, BlockRange& range) {
  Round round;
  fetch_blocks(first, last, round);
  if (!range.headers.empty() && round.entries.front().header.parent != range.headers.back().hash) {
    range = {};
    fail<Unsettled>("the chain changed while block {} was read", first);
  }
  if (!has_block_receipts_ || !fetch_block_receipts(round)) fetch_each_receipt(round);
  fetch_traces(round);
  const auto settle = [&](const std::vector<std::string>& contracts) {
    settle_by_calls(*rpc_, contracts, scales);
  };
  range.drafts.push_back(
      read_replies(round.tables.tables(), rpc_->http().endpoint(), scales, settle, range.skipped));
  for (Round::Entry& entry : round.entries) {
    for (const Node* transaction : entry.transactions) {
      // The system transactions of rollups may have none.
      const auto nonce = Amount::parse(transaction->text_of("nonce"));
      if (!nonce || !nonce->to_integer()) continue;
      range.nonces.push_back({canonical_address(transaction->text_of("from")), *nonce->to_integer(),
                              entry.header.number});
    }
    range.headers.push_back(std::move(entry.header));
  }
}

BlockRange ChainNode::blocks(Block first, Block last, TokenScales& scales) {
  BlockRange range;
  Backoff backoff(rpc_->http().patience());
  size_t furthest = 0;
  while (first + range.headers.size() <= last) {
    const Block next = first + range.headers.size();
    const size_t count = std::min<size_t>(round_blocks_, size_t{last} - next + 1);
    const size_t before = rpc_->bytes_received();
    try {
      read_round(next, next + count - 1, scales, range);
    } catch (const Unsettled& problem) {
      backoff.wait(problem.what());
      continue;
    }
    if (range.headers.size() > furthest) backoff.reset();
    furthest = std::max(furthest, range.headers.size());
    const size_t fitting = count * kRoundBytes / (rpc_->bytes_received() - before);
    round_blocks_ = std::clamp<size_t>(fitting, 1, std::min(4 * round_blocks_, kMostRoundBlocks));
  }
  return range;
}

}  // namespace chainsift
