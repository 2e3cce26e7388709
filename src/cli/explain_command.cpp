#include <absl/strings/match.h>

#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/inquiry.h"
#include "detect/trainer.h"
#include "investigate/reports.h"

namespace chainsift {
namespace {

class Explain : public Command {
 public:
  CommandInfo info() const override {
    return {"explain",
            "Show one account's score, reasons, history, counterparties and exposure",
            {"explain 0xADDRESS my-etherscan-export.csv --labels sanctions.txt",
             "explain 0xADDRESS store --model my.model --labels labels.csv -o case.html"}};
  }

  Syntax syntax() override {
    return {Options{address_positional(address_)} + input_.positionals(),
            Options{model_.option(),
                    labels_option(label_paths_, "Known accounts, to which exposure is measured"),
                    output_option(output_, "The .html case file, or the .json or .txt to write"),
                    json_option(json_)} +
                settings_.options() + input_.settings.options()};
  }

  void run() override {
    const bool html = absl::EndsWithIgnoreCase(output_, ".html");
    if (html && json_) fail<UsageError>("--json does not go with an .html file");
    check_output(output_, {input_.paths, label_paths_, {model_.path()}});
    model_.load();
    const LabelsAndServices given = read_any_labels(label_paths_);
    const Ledger ledger = input_.read();
    const AccountId account = find_account(ledger, address_, given.labels);
    note_matches(given, ledger);
    // Unlike a score, a history is worth showing with neither a model nor labels.
    const std::optional<Model> model = model_.take(ledger, given.labels);
    const KnownAccounts known(given.labels, ledger, given.services);
    const Basis basis =
        model ? model->basis : choose_basis(ledger, accounts_of(known.labelled()), "");
    Workspace workspace(ledger, basis.view_of(ledger));
    const Scene scene(ledger, workspace.view().asset);
    const Explanation explanation = explain_account(
        scene, known, assess(model ? &*model : nullptr, workspace, known, account), settings_);

    const auto record = [&] {
      return record_of_inputs(input_, ledger, label_paths_) + record_of_model(model_, model) +
             values_of(settings_.options());
    };
    if (html) {
      write_file(output_, case_file(scene, known, explanation, record()));
    } else if (json_ || absl::EndsWithIgnoreCase(output_, ".json")) {
      write_file(output_, explanation_json(scene, known, explanation, record()));
    } else {
      write_file(output_, explanation_text(scene, known, explanation));
    }
  }

 private:
  std::string address_;
  Input input_;
  ModelChoice model_;
  std::vector<std::string> label_paths_;
  FollowSettings settings_ = exposure_settings();
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<Explain>(); }

}  // namespace chainsift
