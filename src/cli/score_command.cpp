#include <fmt/format.h>

#include <algorithm>

#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/model_choice.h"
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
  note(fmt::format("Flagged {} of {}{}.", with_commas(flagged),
                   counted(verdicts.size() + absent, "account"),
                   listed > 0 ? fmt::format(", {} for being listed", with_commas(listed)) : ""));
  if (const size_t partial = with(Status::kPartialHistory); partial > 0 && had_model) {
    note(fmt::format("The model flags none of the {} with a partial history.",
                     counted(partial, "account")));
  }
  if (const size_t unknown = with(Status::kTooLittleHistory); unknown > 0 && had_model) {
    note(fmt::format("The model has too little to go on for {}.", counted(unknown, "account")));
  }
}

class Score : public Command {
 public:
  CommandInfo info() const override {
    return {
        "score",
        "Write a row for each account, riskiest first",
        {"score my-etherscan-export.csv", "score transfers.parquet --model my.model -o scores.csv",
         "score export.csv --labels sanctions.txt --all",
         "score transfers.csv --model my.model --accounts customers.txt --base-rate 0.001"}};
  }

  Syntax syntax() override {
    return {
        input_.positionals(),
        Options{
            model_.option(),
            labels_option(label_paths_,
                          "Known accounts: they are listed or cleared, and inform the model"),
            {"accounts", &accounts_path_, "Score only the addresses in this file"},
            {"all", &all_, "Score the counterparties of exported accounts too"},
            {"base-rate", &base_rate_,
             "Rescale scores to this share of abnormal accounts; flags do not change", 1e-9, 0.999},
            {"reasons", &reasons_, "Give reasons for this many of the riskiest flagged accounts", 0,
             1e9},
            output_option(output_, "The .csv, .parquet or .jsonl file to write"),
            json_option(json_)} +
            input_.settings.options()};
  }

  void run() override {
    const TableFormat format = output_format(output_, json_);
    check_output(output_, {input_.paths, label_paths_, {model_.path(), accounts_path_}});
    model_.load();
    std::optional<Labels> labels;
    if (!label_paths_.empty()) labels = read_labels(label_paths_);

    const Ledger ledger = input_.read();
    std::vector<LabelledAccount> labelled;
    if (labels) labelled = match_and_note(*labels, ledger, LabelUse::kScreening);
    std::vector<std::string> absent;
    const std::vector<AccountId> accounts = chosen_accounts(ledger, labelled, absent);
    std::optional<Model> model = model_.take(ledger, labels);
    if (model && base_rate_ > 0) model->calibration = model->calibration.at_base_rate(base_rate_);
    const Basis basis = model ? model->basis : choose_basis(ledger, accounts_of(labelled), "");
    Workspace workspace(ledger, basis.view_of(ledger));
    note(fmt::format("Asset: {}.", basis.describe_asset()));

    const std::vector<Verdict> verdicts =
        score_accounts(model ? &*model : nullptr, workspace, accounts, labelled);
    TableWriter writer(output_, format);
    write_scores(writer, workspace, verdicts,
                 model ? reasons_for_flags(*model, workspace, verdicts, reasons_) : ReasonTexts(),
                 labels ? &*labels : nullptr, absent);
    writer.commit();
    // Addresses that the ledger lacks have rows too.
    std::ranges::sort(absent);
    size_t absent_listed = 0;
    for (const Label& label : labels ? std::span<const Label>(*labels) : std::span<const Label>()) {
      absent_listed += label.abnormal && std::ranges::binary_search(absent, label.address);
    }
    note_outcome(verdicts, absent.size(), absent_listed, model.has_value());
  }

 private:
  std::vector<AccountId> chosen_accounts(const Ledger& ledger,
                                         std::span<const LabelledAccount> labelled,
                                         std::vector<std::string>& absent) const {
    if (accounts_path_.empty())
      return all_ ? all_accounts(ledger) : default_accounts(ledger, labelled);
    std::vector<AccountId> accounts;
    for (const std::string& address : read_addresses(accounts_path_)) {
      if (const std::optional<AccountId> account = ledger.find(address)) {
        accounts.push_back(*account);
      } else {
        absent.push_back(address);
      }
    }
    if (!absent.empty()) {
      note(fmt::format("The ledger has no transfer of {} in {}.", counted(absent.size(), "account"),
                       accounts_path_));
    }
    return accounts;
  }

  Input input_;
  std::vector<std::string> label_paths_;
  ModelChoice model_;
  std::string accounts_path_;
  int reasons_ = 1000;
  std::string output_ = "-";
  double base_rate_ = 0;
  bool all_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<Score>(); }

}  // namespace chainsift
