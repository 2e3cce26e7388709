#include "cli/command.h"
#include "cli/common.h"
#include "cli/serving.h"
#include "investigate/reports.h"
#include "jobs/inquiry.h"

namespace chainsift {
namespace {

class Serve : public Command {
 public:
  CommandInfo info() const override {
    return {"serve",
            "Review alerts in a web page, and answer a JSON API",
            {"serve my-etherscan-export.csv --labels sanctions.txt",
             "serve store --model my.model --labels labels.csv --verdicts verdicts.csv"}};
  }

  Syntax syntax() override {
    return {
        input_.positionals(),
        Options{model_.option(),
                labels_option(label_paths_,
                              "Known accounts: they are listed or cleared, and inform the model")} +
            serving_.options() + input_.settings.options()};
  }

  void run() override {
    check_output(serving_.verdicts_path(), {input_.paths, {model_.path()}});
    serving_.open();
    model_.load();
    const std::vector<std::string> label_files =
        label_files_but(serving_.verdicts_path(), label_paths_);
    LabelsAndServices given = read_any_labels(label_files);
    const Ledger ledger = input_.read();
    note_matches(given, ledger);
    std::optional<Model> model = model_.take(ledger, given.labels);
    Flags record = record_of_inputs(input_, ledger, label_files) + record_of_model(model_, model);
    serving_.run(ledger, std::move(model), std::move(given.labels), std::move(record),
                 std::move(given.services));
  }

 private:
  Input input_;
  ModelChoice model_;
  std::vector<std::string> label_paths_;
  Serving serving_{"verdicts.csv"};
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<Serve>(); }

}  // namespace chainsift
