#include "ingest/services/fetched_store.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "ingest/services/memo.h"
#include "ledger/address.h"
#include "ledger/extend.h"

namespace chainsift {

uint64_t transfer_digest(const Transfer& transfer, uint64_t from_key, uint64_t to_key) {
  return address_key(fmt::format("{:02x} {} {} {} {} {}", fmt::join(transfer.hash, ""),
                                 transfer.block, transfer.time, from_key, to_key,
                                 transfer.amount ? transfer.amount->to_string() : ""));
}

uint64_t transfer_digest(const Ledger& ledger, const Segment& segment, size_t row) {
  return transfer_digest(segment.transfer(row), ledger.key(segment.from[row]),
                         ledger.key(segment.to[row]));
}

FetchedStore::FetchedStore(const std::string& path)
    : writer_(path),
      ledger_(writer_.snapshot().ledger),
      transfers_before_(ledger_.transfer_count()),
      progress_(memo_part(writer_.snapshot().memo, "fetch")),
      scales_(path, ledger_) {}

void FetchedStore::take_back(const RowTest& in_doubt, const Ledger& confirmed) {
  std::map<uint64_t, int> counts;
  for (const Segment& segment : confirmed.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      ++counts[transfer_digest(confirmed, segment, row)];
    }
  }
  const std::span<const Segment> segments = ledger_.segments();
  std::set<std::pair<size_t, size_t>> undone;  // Segments and rows.
  for (size_t number = 0; number < segments.size(); ++number) {
    const Segment& segment = segments[number];
    for (size_t row = 0; row < segment.block.size(); ++row) {
      if (in_doubt(segment, row) && counts[transfer_digest(ledger_, segment, row)]-- <= 0) {
        undone.emplace(number, row);
      }
    }
  }
  if (undone.empty()) return;
  taken_back_ += undone.size();
  ledger_ = rewritten(ledger_, undone.begin()->first, [&](const Segment& segment, size_t row) {
    return !undone.contains({&segment - segments.data(), row});
  });
}

void FetchedStore::add(std::vector<Draft> drafts, const RowTest& in_doubt) {
  Ledger more;
  more.append(std::move(drafts));
  // First, or a transaction that moved to another block would pass for a repeat of its old self.
  if (in_doubt) take_back(in_doubt, more);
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
