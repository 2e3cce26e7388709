#include "ledger/subjects.h"

#include <absl/container/flat_hash_map.h>

namespace chainsift {
namespace {

// Fees and rounding never make an account spend this much more than it received.
constexpr double kOverspending = 1.25;
constexpr double kSmallChange = 0.01;

// The gap that the exports themselves showed.
Gap cut_of(const Subject& subject) {
  const bool of_funds = subject.gap == Gap::kNoTransactions || subject.gap == Gap::kOverspent;
  return of_funds ? Gap::kNone : subject.gap;
}

// A cut export is made good by a whole one of its kind.
Gap cut_left(const Subject& subject, const Subject& other) {
  if (cut_of(other) != Gap::kNone) return cut_of(subject);
  if (subject.gap == Gap::kUnsureSubject) return Gap::kNone;
  for (size_t kind = 0; kind < subject.covered.size(); ++kind) {
    if (subject.covered[kind] && !other.covered[kind]) return cut_of(subject);
  }
  return Gap::kNone;
}

}  // namespace

Subject joined(const Subject& earlier, const Subject& later) {
  Subject both{later.account};
  for (size_t kind = 0; kind < both.covered.size(); ++kind) {
    both.covered[kind] = earlier.covered[kind] || later.covered[kind];
  }
  both.gap = std::max(cut_left(earlier, later), cut_left(later, earlier));
  return both;
}

void find_missing_funds(const Ledger& ledger, std::span<Subject> subjects) {
  if (subjects.empty()) return;
  std::vector<bool> is_subject(ledger.account_count());
  for (const Subject& subject : subjects) is_subject[subject.account] = true;
  absl::flat_hash_map<AccountId, double> received;
  absl::flat_hash_map<AccountId, double> spent;
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      const AccountId from = segment.from[row];
      const AccountId to = segment.to[row];
      if (!is_subject[from] && !is_subject[to]) continue;
      if (segment.asset[row] != kNativeAsset || !(segment.amount[row] > 0)) continue;
      if (is_subject[to]) received[to] += segment.amount[row];
      if (is_subject[from]) spent[from] += segment.amount[row];
    }
  }
  for (Subject& subject : subjects) {
    subject.gap = cut_of(subject);
    if (subject.gap != Gap::kNone) continue;
    if (!subject.covers(TransferKind::kTransaction)) {
      if (subject.covers(TransferKind::kInternal)) subject.gap = Gap::kNoTransactions;
    } else if (spent[subject.account] > kOverspending * received[subject.account] + kSmallChange) {
      subject.gap = Gap::kOverspent;
    }
  }
}

}  // namespace chainsift
