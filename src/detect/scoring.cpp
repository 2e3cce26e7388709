#include "detect/scoring.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/parallel.h"
#include "base/sort.h"
#include "detect/trainer.h"
#include "features/label_spread.h"
#include "features/nearby_labels.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr size_t kAccountsAPiece = 1 << 14;

// A whole export of its tokens says little of its coins, and the other way round.
bool is_partial(const Workspace& workspace, AccountId account) {
  const History history = workspace.ledger().history(account);
  if (history != History::kWhole) return history != History::kUnknown;
  const std::optional<AssetId> asset = workspace.view().asset;
  return asset && !workspace.ledger().subject(account)->covers(
                      *asset == kNativeAsset ? TransferKind::kTransaction : TransferKind::kToken);
}

void add_model_verdicts(const Model& model, Workspace& workspace,
                        std::span<const AccountId> accounts,
                        std::span<const LabelledAccount> labelled, std::vector<Verdict>& verdicts) {
  for (const NamedFamily& named : model.pipeline.families) named.family->remark_on(workspace);
  const auto [raw, shields] = judge(model, workspace, accounts, labelled);
  const size_t first = verdicts.size();
  verdicts.resize(first + accounts.size());
  parallel_for(accounts.size(), kAccountsAPiece, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const bool partial = is_partial(workspace, accounts[i]);
      verdicts[first + i] = {accounts[i], static_cast<float>(model.calibration.score(raw[i])),
                             !partial && model.calibration.flags(raw[i]),
                             partial ? Status::kPartialHistory : Status::kScored, shields[i]};
    }
  });
}

// By score; among equals, listed accounts come first, then flagged ones.
uint64_t place(const Verdict& verdict) {
  const uint32_t risk = std::isnan(verdict.score) ? 0 : std::bit_cast<uint32_t>(verdict.score) + 1;
  const uint32_t rank = risk << 2 | (verdict.status == Status::kListed) << 1 | verdict.flagged;
  return uint64_t{~rank} << 32 | verdict.account;
}

std::vector<Verdict> in_order(std::span<const Verdict> verdicts, size_t account_count) {
  const Use use = 64 * verdicts.size() > account_count ? Use::kDense : Use::kSparse;
  const Buffer<uint32_t> position(account_count, use);
  const Buffer<uint64_t> places(verdicts.size());
  for (size_t i = 0; i < verdicts.size(); ++i) {
    position[verdicts[i].account] = i;
    places[i] = place(verdicts[i]);
  }
  sort_keys(places);
  std::vector<Verdict> sorted(verdicts.size());
  parallel_for(places.size(), kAccountsAPiece, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      sorted[i] = verdicts[position[static_cast<AccountId>(places[i])]];
  });
  return sorted;
}

}  // namespace

std::string_view status_name(Status status) {
  constexpr std::array kNames = {"scored", "listed", "cleared", "partial-history",
                                 "too-little-history"};
  return kNames[static_cast<size_t>(status)];
}

Verdict verdict_of_label(AccountId account, const Label& label) {
  return label.abnormal ? Verdict{account, 1, true, Status::kListed}
                        : Verdict{account, 0, false, Status::kCleared};
}

const Label* find_label(std::span<const LabelledAccount> labelled, AccountId account) {
  const auto found = std::ranges::lower_bound(labelled, account, {}, &LabelledAccount::account);
  return found != labelled.end() && found->account == account ? found->label : nullptr;
}

std::vector<AccountId> default_accounts(const Ledger& ledger,
                                        std::span<const LabelledAccount> labelled) {
  std::vector<AccountId> accounts = ledger.subjects();
  if (accounts.empty()) return all_accounts(ledger);
  for (const auto& [account, label] : labelled) {
    if (label->abnormal && ledger.subject(account) == nullptr) accounts.push_back(account);
  }
  return accounts;
}

std::vector<Verdict> score_accounts(const Model* model, Workspace& workspace,
                                    std::span<const AccountId> accounts,
                                    std::span<const LabelledAccount> labelled) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(accounts.size());
  std::vector<AccountId> for_model;
  for_model.reserve(accounts.size());
  const NearbyLabels* const memory = model != nullptr ? model->pipeline.nearby_labels() : nullptr;
  const KnownLabels* const known = memory != nullptr ? &memory->known(workspace) : nullptr;
  for (const AccountId account : accounts) {
    if (const Label* label = find_label(labelled, account)) {
      verdicts.push_back(verdict_of_label(account, *label));
    } else if (known != nullptr && known->has(account) && !known->abnormal(account)) {
      verdicts.push_back(verdict_of_label(account, {.abnormal = false}));
    } else if (model != nullptr && model->pipeline.knows(workspace, account)) {
      for_model.push_back(account);
    } else {
      const Ledger& ledger = workspace.ledger();
      const bool fragment =
          ledger.history(account) != History::kUnknown && ledger.subject(account) == nullptr;
      verdicts.push_back(
          {account, NAN, false, fragment ? Status::kPartialHistory : Status::kTooLittleHistory});
    }
  }
  if (model != nullptr) add_model_verdicts(*model, workspace, for_model, labelled, verdicts);
  return in_order(verdicts, workspace.ledger().account_count());
}

}  // namespace chainsift
