#include "ingest/services/fetched_store.h"

#include "ingest/services/memo.h"
#include "ledger/extend.h"

namespace chainsift {

FetchedStore::FetchedStore(const std::string& path)
    : writer_(path),
      ledger_(writer_.snapshot().ledger),
      transfers_before_(ledger_.transfer_count()),
      progress_(memo_part(writer_.snapshot().memo, "fetch")),
      scales_(path, ledger_) {}

void FetchedStore::add(std::vector<Draft> drafts) {
  Ledger more;
  more.append(std::move(drafts));
  const size_t held = extend(ledger_, std::move(more));
  if (held > 0) skipped_["already in the store"] += held;
}

void FetchedStore::record(std::vector<Subject> subjects) {
  if (subjects.empty()) return;
  // A segment that is not yet written can take them.
  const size_t written = writer_.snapshot().ledger.segments().size();
  if (ledger_.segments().size() == written || !ledger_.segments().back().subjects.empty()) {
    ledger_.append({});
  }
  ledger_.set_subjects(std::move(subjects));
}

void FetchedStore::commit() {
  writer_.commit(std::exchange(ledger_, {}),
                 with_memo_part(writer_.snapshot().memo, "fetch", progress_));
  ledger_ = writer_.snapshot().ledger;
  scales_.save();
}

}  // namespace chainsift
