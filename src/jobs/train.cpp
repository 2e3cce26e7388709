#include "jobs/train.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/caller.h"
#include "base/error.h"
#include "base/progress.h"
#include "evaluate/summary.h"
#include "ingest/read_labels.h"
#include "jobs/options.h"

namespace chainsift {
namespace {

void note_held_out(const Evaluation& evaluation) {
  const std::vector<std::string> warnings = audit_warnings(evaluation.audit);
  for (const std::string_view line :
       absl::StrSplit(held_out_text(evaluation), '\n', absl::SkipEmpty())) {
    std::ranges::find(warnings, line) != warnings.end() ? note(line) : narrate(line);
  }
  if (evaluation.methods.front().metrics.true_positives == 0) {
    note(
        "This model may flag nothing. Try more labels, another method or a higher "
        "--false-alarm-rate.");
  }
}

}  // namespace

Options TrainJob::options() {
  return {method_option(method),
          {"group-column", &group_column,
           "Keep to the false-alarm rate (1% unless told) in each group of normal accounts that "
           "this column of the label file names"},
          asset_option(asset),
          seed_option(seed)};
}

Recipe TrainJob::checked_recipe() const {
  Recipe whole = make_recipe(method, recipe);
  whole.threshold_by_group = !group_column.empty();
  if (whole.threshold_by_group && whole.threshold != "held-out") {
    fail<UsageError>("--group-column needs --threshold held-out");
  }
  if (label_paths.empty() && !whole.is_anomaly_score()) {
    fail<UsageError>("--labels is required. Only --method reconstruction-error needs none");
  }
  return whole;
}

TrainedModel TrainJob::run() const {
  const Recipe whole = checked_recipe();
  const Labels labels =
      label_paths.empty() ? Labels()
                          : read_labels(label_paths, group_column, nullptr, input.settings.tables);
  const Ledger ledger = input.read();
  std::vector<LabelledAccount> labelled;
  if (!label_paths.empty()) labelled = match_and_note(labels, ledger, LabelUse::kLearning);

  Trainer trainer(ledger, choose_basis(ledger, accounts_of(labelled), asset), seed);
  TrainedModel trained{trainer.train(whole, labelled), labelled.size()};
  Model& model = trained.model;
  model.reference = make_reference(model.pipeline, trainer.workspace(), seed);
  if (!trainer.holdouts().empty()) {
    trained.held_out = held_out_evaluation(model, trainer, seed);
    note_held_out(*trained.held_out);
  }
  if (model.pipeline.gan_check) narrate(describe_gan_check(*model.pipeline.gan_check));
  narrate(fmt::format("Asset: {}.", model.basis.describe_asset()));
  return trained;
}

double threshold_score(const Model& model) {
  return model.calibration.score(static_cast<float>(model.calibration.threshold));
}

}  // namespace chainsift
