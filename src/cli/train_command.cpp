#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/common.h"
#include "evaluate/summary.h"
#include "ingest/read_labels.h"

namespace chainsift {
namespace {

class Train : public Command {
 public:
  CommandInfo info() const override {
    return {"train",
            "Learn from labelled accounts, and write one self-contained model file",
            {"train transfers.parquet --labels labels.csv -o my.model",
             "train exports/ --labels blocklist.txt --asset USDT -o usdt.model",
             "train transfers.csv --labels labels.csv --method hnnd --gate prelu -o prelu.model"}};
  }

  Syntax syntax() override {
    return {input_.positionals(),
            Options{labels_option(label_paths_, "Known accounts to learn from"),
                    output_option(output_, "The model file to write"),
                    method_option(method_),
                    {"group-column", &group_column_,
                     "Keep to the false-alarm rate (1% unless told) in each group of normal "
                     "accounts that this column of the label file names"},
                    asset_option(asset_),
                    seed_option(seed_),
                    json_option(json_)} +
                input_.settings.options(),
            {"output"},
            &flags_};
  }

  void run() override {
    Recipe recipe = make_recipe(method_, flags_);
    recipe.threshold_by_group = !group_column_.empty();
    if (recipe.threshold_by_group && recipe.threshold != "held-out") {
      fail<UsageError>("--group-column needs --threshold held-out");
    }
    if (label_paths_.empty() && !recipe.is_anomaly_score()) {
      fail<UsageError>("--labels is required. Only --method reconstruction-error needs none");
    }
    check_output(output_, {input_.paths, label_paths_});
    const Labels labels =
        label_paths_.empty() ? Labels() : read_labels(label_paths_, group_column_);
    const Ledger ledger = input_.read();
    std::vector<LabelledAccount> labelled;
    if (!label_paths_.empty()) labelled = match_and_note(labels, ledger, LabelUse::kLearning);

    const Basis basis = choose_basis(ledger, accounts_of(labelled), asset_);
    Trainer trainer(ledger, basis, seed_);
    const Model model = trainer.train(recipe, labelled);
    save_model(model, output_);

    nlohmann::ordered_json held_out;
    if (!trainer.holdouts().empty()) {
      const Evaluation evaluation = held_out_evaluation(model, trainer, seed_);
      for (const std::string_view line :
           absl::StrSplit(held_out_text(evaluation), '\n', absl::SkipEmpty())) {
        note(line);
      }
      if (evaluation.methods.front().metrics.true_positives == 0) {
        note(
            "This model may flag nothing. Try more labels, another method or a higher "
            "--false-alarm-rate.");
      }
      held_out = nlohmann::ordered_json::parse(evaluation_json(evaluation));
    }

    const double threshold =
        model.calibration.score(static_cast<float>(model.calibration.threshold));
    if (model.pipeline.gan_check) note(describe_gan_check(*model.pipeline.gan_check));
    note(fmt::format("Asset: {}.", model.basis.describe_asset()));
    note(fmt::format("Wrote {}: {}, which flags scores above {:.3f}.", output_, model.method,
                     threshold));
    if (!json_) return;
    const nlohmann::ordered_json summary = {
        {"model", output_},
        {"method", model.method},
        {"asset", model.basis.asset ? nlohmann::ordered_json(model.basis.asset->id) : nullptr},
        {"labelled_accounts", labelled.size()},
        {"base_rate", model.calibration.base_rate},
        {"threshold", threshold},
        {"held_out", held_out}};
    print(summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

 private:
  Input input_;
  std::vector<std::string> label_paths_;
  std::string output_, method_, asset_, group_column_;
  Flags flags_;
  uint64_t seed_ = 1;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace chainsift
