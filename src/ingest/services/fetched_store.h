#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ingest/services/reply_tables.h"
#include "ledger/rewrite.h"
#include "ledger/store.h"

namespace chainsift {

// The same in every run for one transfer at one place in the chain. The keys are its two ends'.
uint64_t transfer_digest(const Transfer& transfer, uint64_t from_key, uint64_t to_key);
uint64_t transfer_digest(const Ledger& ledger, const Segment& segment, size_t row);

// A store that a fetch extends. Its rows and the fetch's progress are committed together.
class FetchedStore {
 public:
  explicit FetchedStore(const std::string& path);

  const Ledger& ledger() const { return ledger_; }
  TokenScales& scales() { return scales_; }
  SkippedRows& skipped() { return skipped_; }
  // The "fetch" part of the memo.
  nlohmann::json& progress() { return progress_; }
  size_t added() const { return ledger_.transfer_count() + taken_back_ - transfers_before_; }
  size_t taken_back() const { return taken_back_; }

  // Throws Error if the store holds another.
  void set_chain(const std::string& chain) { ledger_.set_chain(chain); }
  // Adds the transfers that the ledger lacks. Held rows that are `in_doubt` stay only if they are
  // among these.
  void add(std::vector<Draft> drafts, const RowTest& in_doubt = nullptr);
  // Overrides what the ledger said of these accounts' histories.
  void record(std::vector<Subject> subjects);
  void commit();

 private:
  void take_back(const RowTest& in_doubt, const Ledger& confirmed);

  StoreWriter writer_;
  Ledger ledger_;
  size_t transfers_before_;
  size_t taken_back_ = 0;
  nlohmann::json progress_;
  TokenScales scales_;
  SkippedRows skipped_;
};

}  // namespace chainsift
