#include "features/workspace.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/sort.h"

namespace chainsift {

KeptRows::KeptRows(size_t accounts, size_t width, bool for_all)
    : width_(width),
      values_(accounts * width),
      places_(for_all ? 0 : accounts, Use::kSparse),
      filled_(accounts) {}

Workspace::Workspace(const Ledger& ledger, const GraphView& view, Elsewhere elsewhere)
    : ledger_(ledger), view_(view), graph_(ledger, view), elsewhere_(std::move(elsewhere)) {}

Matrix Workspace::compute(const FamilyPtr& family, std::span<const AccountId> accounts) {
  return elsewhere_.rows ? elsewhere_.rows(family, accounts) : family->compute(*this, accounts);
}

Matrix Workspace::rows(const FamilyPtr& family, std::span<const AccountId> accounts) {
  const auto found = kept_.find(family);
  const auto is_kept = [&](AccountId account) -> bool { return found->second.filled_[account]; };
  if (found == kept_.end() || !std::ranges::all_of(accounts, is_kept)) {
    return compute(family, accounts);
  }
  const KeptRows& kept = found->second;
  Matrix rows(accounts.size(), kept.width());
  parallel_for(accounts.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      std::ranges::copy(kept.row(accounts[i]), rows.row(i).begin());
  });
  return rows;
}

const KeptRows& Workspace::keep(const FamilyPtr& family, std::span<const AccountId> accounts) {
  return fill(family, accounts, false);
}

const KeptRows& Workspace::keep_with_neighbours(const FamilyPtr& family,
                                                std::span<const AccountId> accounts) {
  return fill(family, accounts, true);
}

const KeptRows& Workspace::fill(const FamilyPtr& family, std::span<const AccountId> accounts,
                                bool with_neighbours) {
  if (!kept_.contains(family)) {
    std::erase_if(kept_, [](const auto& entry) { return entry.first.expired(); });
    kept_.try_emplace(family, graph_.account_count(), family->features().size(), expects_all_);
  }
  KeptRows& kept = kept_.find(family)->second;
  if (kept.count_ == graph_.account_count()) return kept;
  const bool for_all = expects_all_ || kept.places_.empty();
  std::vector<AccountId> missing;
  const auto want = [&](AccountId account) {
    if (!kept.filled_[account]) missing.push_back(account);
    kept.filled_[account] = true;
  };
  for (AccountId account = 0; for_all && account < graph_.account_count(); ++account) want(account);
  for (const AccountId account : accounts) {
    want(account);
    if (!with_neighbours) continue;
    for (const Neighbour& neighbour : graph_.neighbours(account)) want(neighbour.account);
  }
  if (missing.empty()) return kept;
  sort_keys(missing);

  const size_t most = std::clamp<size_t>((1 << 22) / kept.width(), 512, 1 << 17);
  Progress progress("Computing features", missing.size());
  try {
    for (size_t first = 0; first < missing.size(); first += most) {
      const auto block = std::span(missing).subspan(first, std::min(most, missing.size() - first));
      const Matrix rows = compute(family, block);
      const size_t place = kept.count_ + first;
      parallel_for(block.size(), 4096, [&](size_t begin, size_t end) {
        std::ranges::copy(rows.values().subspan(begin * kept.width(), (end - begin) * kept.width()),
                          &kept.values_[(place + begin) * kept.width()]);
        for (size_t i = begin; i < end && !kept.places_.empty(); ++i)
          kept.places_[block[i]] = place + i;
      });
      progress.advance(block.size());
    }
  } catch (...) {
    for (const AccountId account : missing) kept.filled_[account] = false;
    throw;
  }
  kept.count_ += missing.size();
  return kept;
}

}  // namespace chainsift
