#include <absl/strings/match.h>

#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/read_ledger.h"
#include "ingest/reconcile.h"
#include "ledger/subjects.h"

namespace chainsift {
namespace {

using Sources = std::vector<const Source*>;

Gap own_gap(const Source& source) {
  if (source.format->has(kPage) || source.more_pages) return Gap::kPage;
  return source.rows > 0 && std::ranges::count(source.format->row_caps, source.rows) > 0
             ? Gap::kRowCap
             : Gap::kNone;
}

// The accounts that a source may have been exported for.
std::vector<std::string> candidates(const Source& source) {
  std::vector<std::string> accounts = source.in_every_row.value_or(std::vector<std::string>());
  accounts.erase(std::ranges::unique(accounts).begin(), accounts.end());
  const std::string file = std::filesystem::path(source.file).filename();
  // An empty export shows that its account has nothing of that kind.
  if (source.rows == 0 && source.format->has(kOfAccount) && !evm_address_in(file).empty()) {
    return {evm_address_in(file)};
  }
  for (const std::string& account : accounts) {
    if (account == source.owner) return {account};
  }
  for (const std::string& account : accounts) {
    if (account.size() >= 20 && absl::StrContainsIgnoreCase(file, account)) return {account};
  }
  return accounts;
}

// A cut export is made good by a whole one of its kind that covers it or goes on from it.
Gap gap_in(const Sources& exports) {
  for (const Source* cut : exports) {
    const auto completes = [&](const Source* other) {
      return other->format->kind == cut->format->kind && own_gap(*other) == Gap::kNone &&
             (other->rows >= cut->rows || other->last > cut->last || other->first < cut->first);
    };
    if (own_gap(*cut) != Gap::kNone && std::ranges::none_of(exports, completes))
      return own_gap(*cut);
  }
  return Gap::kNone;
}

}  // namespace

std::string_view gap_advice(Gap gap) {
  switch (gap) {
    case Gap::kUnsureSubject:
      return "several accounts are in every row, and the export may be of any; put its address in "
             "the file's name";
    case Gap::kPage:
      return "only a page was saved; use the address's full CSV export, or save every page of the "
             "API's reply";
    case Gap::kRowCap:
      return "an export stops at its exporter's row limit, or a fetch was cut short; export the "
             "remaining dates, blocks or "
             "pages too, or fetch it again";
    case Gap::kNoTransactions:
      return "only internal transfers were given; add the export of normal transactions";
    case Gap::kOverspent:
      return "it spends far more than it receives; add the export of its internal transactions, "
             "and any earlier dates, if those are missing";
    case Gap::kMetLate:
    case Gap::kNone:
      break;
  }
  return "";
}

void record_subjects(std::span<const Source* const> sources, Ledger& ledger,
                     std::vector<std::string>& notes) {
  std::map<std::string, Sources> sure;
  Sources unsure;
  Sources cut;
  for (const Source* source : sources) {
    const auto accounts = candidates(*source);
    if (accounts.size() == 1) sure[accounts[0]].push_back(source);
    if (accounts.size() > 1) unsure.push_back(source);
    if (accounts.empty() && own_gap(*source) != Gap::kNone) cut.push_back(source);
  }
  if (!cut.empty()) {
    notes.push_back(fmt::format("{} holds only part of a longer list: {}", printable(cut[0]->file),
                                gap_advice(own_gap(*cut[0]))));
  }
  std::map<std::string, Sources> exports = sure;
  for (const Source* source : unsure) {
    auto accounts = candidates(*source);
    const auto is_sure = [&](const std::string& account) { return sure.contains(account); };
    if (std::ranges::any_of(accounts, is_sure)) std::erase_if(accounts, std::not_fn(is_sure));
    for (const std::string& account : accounts) exports[account].push_back(source);
  }

  std::vector<Subject> subjects;
  for (const auto& [address, own] : exports) {
    const auto account = ledger.find(address);
    if (!account) continue;
    Subject& subject = subjects.emplace_back(*account);
    for (const Source* source : own)
      subject.covered[static_cast<size_t>(source->format->kind)] = true;
    subject.gap = gap_in(own);
    if (subject.gap == Gap::kNone && !sure.contains(address)) subject.gap = Gap::kUnsureSubject;
  }
  if (subjects.empty()) return;
  const auto bulk = std::ranges::find_if(sources, [](const Source* source) {
    return source->format->role == Role::kTransfer && source->rows > 0 &&
           candidates(*source).empty();
  });
  if (bulk != sources.end()) {
    notes.push_back(fmt::format(
        "{} is not one account's export, but others are, so its accounts count as having partial "
        "histories; read it apart if they are whole",
        printable((*bulk)->file)));
  }
  find_missing_funds(ledger, subjects);
  ledger.set_subjects(std::move(subjects));
}

void note_gaps(const Ledger& ledger, std::vector<std::string>& notes) {
  std::map<std::string_view, std::vector<AccountId>> lacking;
  for (const AccountId account : ledger.subjects()) {
    const Subject& subject = *ledger.subject(account);
    if (subject.gap != Gap::kNone) {
      lacking[gap_advice(subject.gap)].push_back(subject.account);
    } else if (!subject.covers(TransferKind::kTransaction)) {
      lacking["only token transfers were given; add the export of normal transactions"].push_back(
          subject.account);
    }
  }
  for (const auto& [advice, accounts] : lacking) {
    const std::string others =
        accounts.size() > 1 ? " and " + counted(accounts.size() - 1, "other") : "";
    notes.push_back(fmt::format("the history of {}{} is not whole: {}",
                                printable(ledger.address(accounts[0])), others, advice));
  }
}

}  // namespace chainsift
