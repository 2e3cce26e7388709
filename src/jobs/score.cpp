#include "jobs/score.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/caller.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/score_file.h"
#include "detect/trainer.h"
#include "ingest/read_labels.h"

namespace chainsift {
namespace {

void note_outcome(std::span<const Verdict> verdicts, size_t absent, size_t absent_listed,
                  bool had_model) {
  const auto with = [&](Status status) {
    return std::ranges::count(verdicts, status, &Verdict::status);
  };
  const size_t flagged = std::ranges::count(verdicts, true, &Verdict::flagged) + absent_listed;
  const size_t listed = with(Status::kListed) + absent_listed;
  narrate(fmt::format("Flagged {} of {}{}.", with_commas(flagged),
                      counted(verdicts.size() + absent, "account"),
                      listed > 0 ? fmt::format(", {} for being listed", with_commas(listed)) : ""));
  if (const size_t partial = with(Status::kPartialHistory); partial > 0 && had_model) {
    narrate(fmt::format("The model flags none of the {} with a partial history.",
                        counted(partial, "account")));
  }
  if (const size_t unknown = with(Status::kTooLittleHistory); unknown > 0 && had_model) {
    narrate(fmt::format("The model has too little to go on for {}.", counted(unknown, "account")));
  }
}

std::vector<AccountId> chosen_accounts(const ScoreJob& job, const Ledger& ledger,
                                       std::span<const LabelledAccount> labelled,
                                       std::vector<std::string>& absent) {
  if (job.accounts_path.empty())
    return job.all ? all_accounts(ledger) : default_accounts(ledger, labelled);
  std::vector<AccountId> accounts;
  for (const std::string& address : read_addresses(job.accounts_path, job.input.settings.tables)) {
    if (const std::optional<AccountId> account = ledger.find(address)) {
      accounts.push_back(*account);
    } else {
      absent.push_back(address);
    }
  }
  if (!absent.empty()) {
    note(fmt::format("The ledger has no transfer of {} in {}.", counted(absent.size(), "account"),
                     job.accounts_path));
  }
  return accounts;
}

}  // namespace

Options ScoreJob::options() {
  return {
      {"all", &all, "Score the counterparties of exported accounts too"},
      {"base-rate", &base_rate,
       "Rescale scores to this share of abnormal accounts; flags do not change", 1e-9, 0.999},
      {"reasons", &reasons, "Give reasons for this many of the riskiest flagged accounts", 0, 1e9}};
}

void ScoreJob::run(const OpenWriter& open) {
  model.load();
  std::optional<Labels> labels;
  if (!label_paths.empty()) labels = read_labels(label_paths, "", nullptr, input.settings.tables);

  const Ledger ledger = input.read();
  std::vector<LabelledAccount> labelled;
  if (labels) labelled = match_and_note(*labels, ledger, LabelUse::kScreening);
  std::vector<std::string> absent;
  const std::vector<AccountId> accounts = chosen_accounts(*this, ledger, labelled, absent);
  std::optional<Model> chosen = model.take(ledger, labels);
  if (chosen && base_rate > 0) chosen->calibration = chosen->calibration.at_base_rate(base_rate);
  const Basis basis = chosen ? chosen->basis : choose_basis(ledger, accounts_of(labelled), "");
  Workspace workspace(ledger, basis.view_of(ledger));
  narrate(fmt::format("Asset: {}.", basis.describe_asset()));

  const std::vector<Verdict> verdicts =
      score_accounts(chosen ? &*chosen : nullptr, workspace, accounts, labelled);
  TableWriter writer = open();
  const size_t absent_listed = write_scores(
      writer, workspace, verdicts,
      chosen ? reasons_for_flags(*chosen, workspace, verdicts, reasons) : ReasonTexts(),
      labels ? &*labels : nullptr, absent);
  writer.commit();
  note_outcome(verdicts, absent.size(), absent_listed, chosen.has_value());
}

}  // namespace chainsift
