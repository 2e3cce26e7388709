#include <filesystem>

#include "cli/command.h"
#include "cli/common.h"
#include "cli/serving.h"
#include "ingest/files/listing.h"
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
    const std::vector<std::string> label_files = label_files_but_verdicts();
    LabelsAndServices given = read_any_labels(label_files);
    const Ledger ledger = input_.read();
    note_matches(given, ledger);
    std::optional<Model> model = model_.take(ledger, given.labels);
    Flags record = record_of_inputs(input_, ledger, label_files) + record_of_model(model_, model);
    serving_.run(ledger, std::move(model), std::move(given.labels), std::move(record),
                 std::move(given.services));
  }

 private:
  // A verdict that was also read as a label could not be taken back.
  std::vector<std::string> label_files_but_verdicts() const {
    const auto is_verdicts = [&](const std::string& path) {
      namespace fs = std::filesystem;
      return fs::weakly_canonical(fs::absolute(path)) ==
             fs::weakly_canonical(fs::absolute(serving_.verdicts_path()));
    };
    std::vector<std::string> named = label_paths_;
    std::erase_if(named, is_verdicts);
    std::vector<std::string> files;
    if (named.empty()) return files;
    for (const InputPath& file : list_files(named)) {
      if (!is_verdicts(file.path)) files.push_back(file.path);
    }
    return files;
  }

  Input input_;
  ModelChoice model_;
  std::vector<std::string> label_paths_;
  Serving serving_{"verdicts.csv"};
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<Serve>(); }

}  // namespace chainsift
