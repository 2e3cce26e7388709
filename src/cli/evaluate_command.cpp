#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/common.h"
#include "evaluate/summary.h"
#include "ingest/read_labels.h"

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

  Syntax syntax() override {
    return {input_.positionals(),
            Options{labels_option(label_paths_, "Known accounts to learn from and test on"),
                    {.name = "method",
                     .field = &methods_,
                     .help = "The methods, with commas between",
                     .choices = method_names()}} +
                split_.options() +
                Options{asset_option(asset_),
                        seed_option(seed_),
                        json_option(json_),
                        output_option(output_, "Write the figures here; .json gives JSON"),
                        {"report", &report_,
                         "Also write an HTML page with precision-recall and calibration curves"}} +
                input_.settings.options(),
            {"labels"},
            &flags_};
  }

  void run() override {
    std::vector<Recipe> recipes;
    recipes.reserve(methods_.size());
    for (const std::string& method : methods_) recipes.push_back(make_recipe(method, flags_));
    if (recipes.empty()) fail<UsageError>("--method needs at least one method");
    split_.check();
    if (output_.ends_with(".csv") || output_.ends_with(".parquet")) {
      fail<UsageError>("evaluate writes text, or JSON to a file that ends in .json");
    }
    check_output(output_, {input_.paths, label_paths_});
    check_output(report_, {input_.paths, label_paths_});
    const Labels labels = read_labels(label_paths_, split_.column());
    const Ledger ledger = input_.read();
    match_and_note(labels, ledger, LabelUse::kLearning);

    Evaluation evaluation = evaluate(ledger, labels, recipes, split_, asset_, seed_);
    evaluation.changes = flags_;
    if (!report_.empty()) write_file(report_, evaluation_page(evaluation));
    write_file(output_, json_ || output_.ends_with(".json") ? evaluation_json(evaluation)
                                                            : evaluation_text(evaluation));
  }

 private:
  Input input_;
  std::vector<std::string> label_paths_;
  std::vector<std::string> methods_ = {methods().front().name};
  SplitSettings split_;
  std::string asset_, report_;
  std::string output_ = "-";
  Flags flags_;
  uint64_t seed_ = 1;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() { return std::make_unique<Evaluate>(); }

}  // namespace chainsift
