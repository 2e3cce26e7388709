#include "ledger/ledger.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "ledger/address.h"
#include "ledger/chain.h"
#include "ledger/rewrite.h"
#include "ledger/segment_builder.h"

namespace chainsift {
namespace {

bool is_exported(const Subject& subject) { return subject.gap != Gap::kMetLate; }

bool any_subjects(std::span<const Segment> segments) {
  return std::ranges::any_of(
      segments, [](const Segment& s) { return std::ranges::any_of(s.subjects, is_exported); });
}

}  // namespace

void Ledger::set_chain(std::string_view name) {
  if (name.empty()) return;
  if (!chain_.empty() && chain_ != name) {
    fail("a ledger holds one chain: this one holds {}, and cannot take {}", chain_, name);
  }
  chain_ = name;
  if (const Chain* known = find_chain(name)) assets_[kNativeAsset].symbol = known->coin;
}

void Ledger::append(std::vector<Draft> drafts) {
  segments_.push_back(SegmentBuilder::build(std::move(drafts), segments_, assets_));
}

void Ledger::append(Segment segment, std::span<const Asset> new_assets) {
  has_subjects_ |= any_subjects({&segment, 1});
  segments_.push_back(std::move(segment));
  assets_.insert(assets_.end(), new_assets.begin(), new_assets.end());
}

void Ledger::merge_from(size_t first) {
  if (first + 1 >= segments_.size()) return;
  *this = rewritten(*this, first, [](const Segment&, size_t) { return true; });
}

void Ledger::take_back() {
  if (segments_.empty()) fail("the ledger has nothing to take back");
  assets_.resize(segments_.back().first_asset);
  segments_.pop_back();
  has_subjects_ = has_subjects_ && any_subjects(segments_);
}

size_t Ledger::transfer_count() const {
  size_t count = 0;
  for (const Segment& segment : segments_) count += segment.size();
  return count;
}

size_t Ledger::account_count() const {
  if (segments_.empty()) return 0;
  return segments_.back().first_account + segments_.back().account_keys.size();
}

const Segment& Ledger::home_of(AccountId account) const {
  return *std::prev(std::ranges::upper_bound(segments_, account, {}, &Segment::first_account));
}

std::string_view Ledger::address(AccountId account) const {
  return home_of(account).address(account);
}

uint64_t Ledger::key(AccountId account) const {
  const Segment& home = home_of(account);
  return home.account_keys[account - home.first_account];
}

std::optional<AccountId> Ledger::find(std::string_view typed_address) const {
  std::string scratch;
  const std::string_view canonical = canonical_address(typed_address, scratch);
  const uint64_t key = address_key(canonical);
  for (const Segment& segment : segments_) {
    if (const auto account = segment.find(canonical, key)) return account;
  }
  return std::nullopt;
}

std::vector<Total> Ledger::totals() const {
  std::vector<Total> totals(assets_.size());
  for (const Segment& segment : segments_) {
    for (size_t row = 0; row < segment.exact_amount.size(); ++row) {
      const auto amount = Amount::unpack(segment.exact_amount[row], segment.wide_amounts);
      if (amount) totals[segment.asset[row]].add(*amount);
    }
  }
  return totals;
}

History Ledger::history(AccountId account) const {
  const Subject* found = record_of(account);
  if (found == nullptr) return has_subjects_ ? History::kFragment : History::kUnknown;
  return found->gap == Gap::kNone ? History::kWhole : History::kPartial;
}

std::vector<AccountId> Ledger::subjects() const {
  std::vector<AccountId> accounts;
  for (const Segment& segment : segments_) {
    for (const Subject& subject : segment.subjects) {
      if (is_exported(subject)) accounts.push_back(subject.account);
    }
  }
  std::ranges::sort(accounts);
  accounts.erase(std::ranges::unique(accounts).begin(), accounts.end());
  return accounts;
}

const Subject* Ledger::subject(AccountId account) const {
  const Subject* found = record_of(account);
  return found != nullptr && is_exported(*found) ? found : nullptr;
}

const Subject* Ledger::record_of(AccountId account) const {
  for (const Segment& segment : std::views::reverse(segments_)) {
    const auto found = std::ranges::lower_bound(segment.subjects, account, {}, &Subject::account);
    if (found != segment.subjects.end() && found->account == account) return &*found;
  }
  return nullptr;
}

void Ledger::set_subjects(std::vector<Subject> subjects) {
  if (segments_.empty()) append({});
  std::ranges::sort(subjects, {}, &Subject::account);
  segments_.back().subjects = Column<Subject>(std::move(subjects));
  has_subjects_ = any_subjects(std::span(segments_).last(has_subjects_ ? segments_.size() : 1));
}

Ledger Ledger::filtered(const std::function<bool(const Segment&, size_t row)>& keep) const {
  return rewritten(*this, 0, keep);
}

}  // namespace chainsift
