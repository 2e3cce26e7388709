#include "ledger/rewrite.h"

#include <algorithm>
#include <map>

#include "base/buffer.h"
#include "base/parallel.h"

namespace chainsift {
namespace {

// Copies a ledger's rows into a draft.
class RowCopier {
 public:
  RowCopier(const Ledger& ledger, Draft& draft)
      : ledger_(ledger),
        draft_(draft),
        accounts_(ledger.account_count(), Use::kSparse),
        assets_(ledger.assets().size(), Use::kSparse) {}

  void add(const Segment& segment, size_t row) {
    Transfer transfer = segment.transfer(row);
    for (AccountId* end : {&transfer.from, &transfer.to}) {
      if (accounts_[*end] == 0) accounts_[*end] = draft_.account(ledger_.address(*end)) + 1;
      *end = accounts_[*end] - 1;
    }
    AssetId& asset = assets_[transfer.asset];
    if (asset == 0) asset = draft_.asset(ledger_.assets()[transfer.asset]) + 1;
    transfer.asset = asset - 1;
    draft_.add(transfer);
  }

 private:
  const Ledger& ledger_;
  Draft& draft_;
  // The draft's numbers plus one.
  Buffer<AccountId> accounts_;
  Buffer<AssetId> assets_;
};

// The subjects of the segments from `first` on, as another ledger numbers them.
std::vector<Subject> renumbered_subjects(const Ledger& ledger, size_t first, const Ledger& other) {
  std::map<AccountId, Subject> latest;
  for (const Segment& segment : ledger.segments().subspan(first)) {
    for (const Subject& subject : segment.subjects) latest[subject.account] = subject;
  }
  std::vector<Subject> subjects;
  for (const auto& [account, subject] : latest) {
    if (const auto renumbered = other.find(ledger.address(account))) {
      subjects.emplace_back(subject).account = *renumbered;
    }
  }
  return subjects;
}

}  // namespace

std::vector<Draft> redraft(const Ledger& ledger, size_t first, const RowTest& keep) {
  const std::span<const Segment> segments = ledger.segments().subspan(first);
  size_t rows = 0;
  for (const Segment& segment : segments) rows += segment.size();
  const size_t grain = std::max<size_t>(piece_count(rows, std::min(thread_count(), 8)), 1 << 16);
  std::vector<Draft> drafts(piece_count(rows, grain));
  parallel_for(rows, grain, [&](size_t begin, size_t end) {
    RowCopier copier(ledger, drafts[begin / grain]);
    size_t start = 0;
    for (const Segment& segment : segments) {
      for (size_t at = std::max(begin, start); at < std::min(end, start + segment.size()); ++at) {
        if (keep(segment, at - start)) copier.add(segment, at - start);
      }
      start += segment.size();
    }
  });
  return drafts;
}

Ledger rewritten(const Ledger& ledger, size_t first, const RowTest& keep) {
  Ledger result = ledger;
  while (result.segments().size() > first) result.take_back();
  result.append(redraft(ledger, first, keep));
  result.set_subjects(renumbered_subjects(ledger, first, result));
  return result;
}

void merge_small_segments(Ledger& ledger) {
  size_t first = ledger.segments().size();
  size_t later_rows = 0;
  for (size_t number = first; number-- > 0;) {
    if (ledger.segments()[number].size() <= later_rows) first = number;
    later_rows += ledger.segments()[number].size();
  }
  ledger.merge_from(first);
}

}  // namespace chainsift
