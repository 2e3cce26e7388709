#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "ingest/files/tree.h"
#include "ingest/services/http_client.h"
#include "ledger/transfer.h"

namespace chainsift {

struct ExplorerSettings {
  std::string url = "https://api.etherscan.io/v2/api";
  std::string chain;
  double rate = 3;
  int page_rows = 1000;

  Options options();
};

struct ExplorerRow {
  Block block;
  Time time;
  std::shared_ptr<const Node> fields;
};

// One page of one of an account's three lists, oldest first.
struct PageRequest {
  TransferKind kind;
  std::string address;
  Block first;
  Block last;
  size_t size;
  size_t number = 1;
};

struct ExplorerPage {
  std::vector<ExplorerRow> rows;
  bool may_be_full = false;  // More rows may follow.
  bool unindexed = false;    // Blockscout has yet to index some of these blocks.
};

// $ETHERSCAN_API_KEY for Etherscan, and $CHAINSIFT_EXPLORER_KEY for any other. One on this machine
// gets the first if the second is not set.
std::string explorer_key(const std::string& url);

// Etherscan's API, or Blockscout's copy of it. It keeps to the
// rate, and retries what may pass. Errors are as those of ChainNode.
class Explorer {
 public:
  static constexpr Block kLastBlock = 999'999'999;
  static constexpr size_t kWindowRows = 10'000;  // No page of a query reaches further.

  // Sends nothing. `held_chain` is the store's, if it names one.
  Explorer(const ExplorerSettings& settings, const Patience& patience,
           const std::string& held_chain);

  // As a ledger names it.
  const std::string& chain() const { return chain_; }
  const Endpoint& endpoint() const { return http_.endpoint(); }
  size_t page_rows() const { return page_rows_; }
  size_t requests() const { return requests_; }

  // Nothing if the service gave up on a first page of several blocks: ask for fewer.
  std::optional<ExplorerPage> page(const PageRequest& request);
  // The last block before that time, or nothing if the service will not say.
  std::optional<Block> block_before(Time time);

 private:
  // The reply, if its status or its result show that it is no error.
  std::shared_ptr<const Node> ask(UrlQuery query, bool can_narrow);
  void keep_to_rate();

  HttpClient http_;
  std::string chain_;
  UrlQuery constants_;
  size_t page_rows_;
  Seconds interval_;
  std::chrono::steady_clock::time_point last_request_;
  size_t requests_ = 0;
  bool has_answered_ = false;
  std::array<size_t, 3> longest_pages_{};  // By TransferKind.
  std::optional<std::pair<Time, std::optional<Block>>> known_block_;
};

}  // namespace chainsift
