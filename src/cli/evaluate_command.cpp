#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/common.h"
#include "evaluate/summary.h"
#include "jobs/evaluate.h"

namespace chainsift {
namespace {

class Evaluate : public Command {
 public:
  CommandInfo info() const override {
    return {"evaluate",
            "Measure methods on labels that they did not learn from",
            {"evaluate transfers.parquet --labels labels.csv",
             "evaluate transfers.parquet --labels labels.csv --method hnnd,statistical --json",
             "evaluate transfers.parquet --labels labels.csv --split-date 2020-01-01"}};
  }

  bool trains() const override { return true; }

  Syntax syntax() override {
    return {job_.input.positionals(),
            Options{labels_option(job_.label_paths, "Known accounts to learn from and test on")} +
                job_.options() +
                Options{json_option(json_),
                        output_option(output_, "Write the figures here; .json gives JSON")} +
                job_.input.settings.options(),
            {"labels"},
            &job_.recipe};
  }

  void run() override {
    job_.checked_recipes();
    if (output_.ends_with(".csv") || output_.ends_with(".parquet")) {
      fail<UsageError>("evaluate writes text, or JSON to a file that ends in .json");
    }
    check_output(output_, {job_.input.paths, job_.label_paths});
    const Evaluation evaluation = job_.run();
    write_file(output_, json_ || output_.ends_with(".json") ? evaluation_json(evaluation)
                                                            : evaluation_text(evaluation));
  }

 private:
  EvaluateJob job_;
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() { return std::make_unique<Evaluate>(); }

}  // namespace chainsift
