#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ingest/formats.h"
#include "ledger/draft.h"

namespace chainsift {

// Why a row is not in the ledger.
enum Skip : uint8_t {
  kFailed,
  kBeneathFailure,
  kMovesNothing,
  kNoSender,
  kNoReceiver,
  kRepeat,
  kChange,
  kUnnamedInputs,
  kNotATransfer,
  kOtherChain,
  kLookup,
  kSkipCount
};

constexpr std::array<std::string_view, kSkipCount> kSkipReasons = {
    "failed",
    "beneath a failed call",
    "moves nothing (delegatecall and the like)",
    "no sender",
    "no receiver",
    "repeated",
    "change",
    "inputs unknown",
    "not a transfer",
    "another chain",
    "looked up only (block, receipt, token or input)"};

// The rows of one format in one file, and what they say as a whole.
struct Source {
  std::string file;
  const Format* format = nullptr;
  uint32_t table = 0;  // The same for the parts of one table.
  std::string columns;
  bool has_status = false;
  bool has_positions = false;
  bool more_pages = false;

  std::mutex mutex;  // Guards the rest.
  uint64_t rows = 0;
  Time first = kNoTime;
  Time last = 0;
  std::set<std::string> chains;
  std::set<std::string> coins;  // These leave the chain open: several use ETH.
  std::optional<std::vector<std::string>> in_every_row;
  std::string doubt;  // A reading that is likely, but that the user should check.
  std::string owner;  // The account that a row marks as having received or sent.

  // Keeps the candidates for subject that are among these canonical addresses.
  void narrow(const std::vector<std::string>& addresses) {
    if (!in_every_row) in_every_row = addresses;
    std::erase_if(*in_every_row, [&](const std::string& candidate) {
      return !std::ranges::binary_search(addresses, candidate);
    });
  }
};

// An input or output of a Bitcoin-like transaction.
struct Leg {
  static constexpr AccountId kNoAccount = UINT32_MAX;

  TransactionHash hash;
  bool is_output;
  bool coinbase;
  uint32_t index;
  AccountId account;
  Time time;
  Block block;
  uint64_t units;  // Of 10^-8 coins.
  Source* source;
};

struct TokenFact {
  std::string contract;
  std::string symbol;
  std::optional<int> decimals;
  bool is_nft = false;
};

struct Call {
  TransactionHash hash;
  std::string path;
  auto operator<=>(const Call&) const = default;
};

// What one thread has read: transfers, and the facts that may yet amend any thread's.
struct Harvest {
  Draft draft;
  std::vector<std::pair<size_t, Source*>> runs;  // The first row of each run from one source.
  std::vector<size_t> creations;                 // Rows whose receiver only a receipt can name.
  std::vector<std::pair<size_t, std::string>> deep_calls;  // Rows with their trace addresses.
  std::vector<Leg> legs;

  std::vector<std::pair<Block, Time>> block_times;
  std::vector<Call> failures;  // With an empty path, the whole transaction.
  std::vector<std::pair<TransactionHash, std::string>> created;
  std::vector<TokenFact> tokens;

  std::array<uint64_t, kSkipCount> skipped{};
  int64_t extra_rows = 0;
  uint64_t without_amount = 0;
  // What is worth a second pass over the rows.
  bool lacks_times = false;
  bool has_indexes = false;
  bool has_stand_in_hashes = false;

  void start_run(Source& source) {
    if (runs.empty() || runs.back().second != &source) runs.emplace_back(draft.size(), &source);
  }
  void drop(size_t row, Skip reason) {
    draft.drop(row);
    ++skipped[reason];
  }
  const Source& source_of(size_t row) const {
    return *std::prev(std::ranges::upper_bound(runs, row, {}, [](auto run) {
              return run.first;
            }))->second;
  }
};

// Stands for the hash of a transaction that is known only by its place.
inline TransactionHash stand_in_hash(Block block, uint32_t position) {
  TransactionHash hash{1};
  std::memcpy(&hash[4], &block, sizeof block);
  std::memcpy(&hash[8], &position, sizeof position);
  return hash;
}

}  // namespace chainsift
