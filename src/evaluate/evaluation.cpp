#include "evaluate/evaluation.h"

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/progress.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

// The same labels, on the accounts of another ledger.
std::vector<LabelledAccount> carried_to(const Ledger& ledger,
                                        std::span<const LabelledAccount> labelled) {
  std::vector<LabelledAccount> carried;
  for (const LabelledAccount& one : labelled) {
    if (const auto account = ledger.find(one.label->address))
      carried.push_back({*account, one.label});
  }
  std::ranges::sort(carried, {}, &LabelledAccount::account);
  return carried;
}

}  // namespace

std::vector<Prediction> predict(const Model& model, Workspace& workspace,
                                std::span<const LabelledAccount> test) {
  const std::vector<float> raw = model.pipeline.log_odds(workspace, accounts_of(test));
  std::vector<Prediction> predictions;
  for (size_t i = 0; i < test.size(); ++i) {
    const bool known = model.pipeline.knows(workspace, test[i].account);
    predictions.push_back({known ? static_cast<float>(model.calibration.score(raw[i])) : 0,
                           known && model.calibration.flags(raw[i]), test[i].label->abnormal});
  }
  return predictions;
}

Evaluation evaluate(const Ledger& ledger, const Labels& labels, std::span<const Recipe> recipes,
                    const SplitSettings& settings, const std::string& asset, uint64_t seed) {
  const std::vector<LabelledAccount> labelled = match_labels(labels, ledger);
  if (std::ranges::all_of(labelled, [](const auto& one) { return one.label->abnormal; })) {
    fail("evaluating needs some accounts labelled normal, and these labels have none");
  }
  const Splits splits = make_splits(ledger, labelled, settings, seed);

  const std::optional<Time> date = settings.date();
  const Ledger past =
      date ? ledger.filtered([&](const Segment& s, size_t row) { return s.time[row] < *date; })
           : ledger;
  const Basis basis = choose_basis(past, accounts_of(carried_to(past, labelled)), asset);
  Trainer trainer(past, basis, seed);
  std::optional<Workspace> present;
  if (date) present.emplace(ledger, basis.view_of(ledger));

  Evaluation evaluation{splits.description, basis.describe_asset()};
  Progress progress("Evaluating", recipes.size() * splits.splits.size());
  for (const Recipe& recipe : recipes) {
    const auto start = std::chrono::steady_clock::now();
    MethodResult& result = evaluation.methods.emplace_back(recipe.name);
    std::vector<double> gan_checks;
    for (const Split& split : splits.splits) {
      const Model model = trainer.train(recipe, carried_to(past, split.train),
                                        accounts_of(carried_to(past, split.test)));
      std::ranges::copy(predict(model, present ? *present : trainer.workspace(), split.test),
                        std::back_inserter(result.predictions));
      if (const std::optional<double> check = model.pipeline.gan_check)
        gan_checks.push_back(*check);
      progress.advance();
    }
    for (const double check : gan_checks) {
      result.gan_check =
          result.gan_check.value_or(0) + check / static_cast<double>(gan_checks.size());
    }
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    result.metrics = measure(result.predictions, kResamples, seed);
  }
  return evaluation;
}

}  // namespace chainsift
