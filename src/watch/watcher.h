#pragma once

#include "base/error.h"
#include "detect/scoring.h"
#include "ingest/services/late_accounts.h"
#include "ledger/address_list.h"
#include "ledger/store.h"
#include "watch/alert_log.h"
#include "watch/metrics.h"
#include "watch/position.h"

namespace chainsift {

// Whether an account whose transfers grew from `before` to `after` is rescored. A quiet one always
// is, and a busy one before it has grown by a 32nd.
bool is_due(uint64_t before, uint64_t after);

// The node's chain does not fit the store, the model or the options. Asking again will not help.
class ChainMismatch : public Error {
 public:
  using Error::Error;
};

// Keeps a store, its scores and its alerts in step. It knows nothing of nodes. Each change is
// durable with its alerts when the call returns, and has not happened if the call was killed.
// After a call that throws, drop the watcher.
class Watcher {
 public:
  Watcher(const std::string& store, WatchMetrics& metrics);

  const Ledger& ledger() const { return writer_.snapshot().ledger; }
  const std::string& memo() const { return writer_.snapshot().memo; }
  const Position& position() const { return position_; }
  // The highest block of any row that the store had when it was opened.
  std::optional<Block> highest_block() const { return highest_block_; }

  // Before the chain and the labels. With none, only dealings with listed accounts are alerted.
  void set_model(std::optional<Model> model);
  // Throws ChainMismatch if the store or the model is of another.
  void set_chain(const std::string& chain);
  // In order of address.
  void set_labels(Labels labels);

  // Stores the transfers that the store lacks. For all of these blocks' rows, it raises dealings
  // and rescores the quiet accounts that they touch. Busy ones that are due
  // join those that wait. Verdicts hold accounts' numbers in ledger(), until the next call.
  std::vector<Verdict> add(BlockRange range);
  // Those that have waited longest, until their histories add up to this.
  std::vector<Verdict> score_waiting(uint64_t most_transfers = UINT64_MAX);
  // Undoes the blocks after this one, which is among the position's, and retracts their alerts.
  void take_back_to(Block block);
  // Joins small segments, as an import does. Returns whether there were any.
  bool merge();

 private:
  Ledger extended(BlockRange& range);
  std::vector<LedgerRow> held_rows(Block first, Block last) const;
  std::vector<LabelledAccount> labelled_in(const Ledger& ledger) const;
  Workspace workspace_for(const Ledger& ledger);
  const Model* model_for(const Ledger& ledger) const;
  std::vector<Verdict> score(Workspace& workspace, std::span<const AccountId> accounts,
                             std::span<const LabelledAccount> labelled);
  void sample_drift(Workspace& workspace);
  void queue(std::vector<std::string> addresses);
  void commit();

  StoreWriter writer_;
  Position position_;
  AlertLog log_;
  WatchMetrics& metrics_;
  std::optional<Block> highest_block_;
  std::string chain_;
  std::optional<Model> given_model_;
  std::optional<Model> model_;  // With the labels taken in.
  Labels labels_;
  std::optional<AddressList> addresses_;  // Of the labels.
  std::optional<Graph> graph_;            // The last one, which the next takes over from.
};

}  // namespace chainsift
