#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ingest/services/reply_tables.h"
#include "ledger/store.h"

namespace chainsift {

// A store that a fetch extends. Its rows and the fetch's progress are committed together.
class FetchedStore {
 public:
  explicit FetchedStore(const std::string& path);

  const Ledger& ledger() const { return ledger_; }
  TokenScales& scales() { return scales_; }
  SkippedRows& skipped() { return skipped_; }
  // The "fetch" part of the memo.
  nlohmann::json& progress() { return progress_; }
  size_t added() const { return ledger_.transfer_count() - transfers_before_; }

  // Throws Error if the store holds another.
  void set_chain(const std::string& chain) { ledger_.set_chain(chain); }
  // Adds the transfers that the ledger lacks.
  void add(std::vector<Draft> drafts);
  // Overrides what the ledger said of these accounts' histories.
  void record(std::vector<Subject> subjects);
  void commit();

 private:
  StoreWriter writer_;
  Ledger ledger_;
  size_t transfers_before_;
  nlohmann::json progress_;
  TokenScales scales_;
  SkippedRows skipped_;
};

}  // namespace chainsift
