#include "evaluate/evaluation.h"

#include <algorithm>
#include <chrono>

#include "base/progress.h"
#include "detect/presumed.h"
#include "detect/protections.h"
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

// A blocklist, and unlabelled accounts to test as if they were normal, spread over its groups.
Labels with_stand_ins(const Ledger& ledger, std::span<const LabelledAccount> listed,
                      const std::string& asset, uint64_t seed) {
  Labels labels;
  std::vector<bool> taken(ledger.account_count());
  for (const auto& [account, label] : listed) {
    labels.push_back(*label);
    taken[account] = true;
  }
  const std::vector<AccountId> abnormal = accounts_of(listed);
  const Workspace workspace(ledger, choose_basis(ledger, abnormal, asset).view_of(ledger));
  Random random(seed, 2);
  for (const AccountId account : comparison_group(Population(workspace), abnormal, taken, random)) {
    labels.push_back({.address = std::string(ledger.address(account)),
                      .abnormal = false,
                      .group = listed[random.below(listed.size())].label->group});
  }
  return labels;
}

}  // namespace

std::vector<Prediction> predict(const Model& model, Workspace& workspace,
                                std::span<const LabelledAccount> test) {
  const std::vector<float> raw = judge(model, workspace, accounts_of(test)).raw;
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
  const bool estimated = is_blocklist(labelled);
  const Labels completed = estimated ? with_stand_ins(ledger, labelled, asset, seed) : Labels();
  const Splits splits =
      make_splits(ledger, estimated ? match_labels(completed, ledger) : labelled, settings, seed);
  const auto to_learn_from = [&](std::vector<LabelledAccount> train) {
    if (estimated || settings.abnormal_only) {
      std::erase_if(train, [](const LabelledAccount& one) { return !one.label->abnormal; });
    }
    return train;
  };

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
      const Model model = trainer.train(recipe, carried_to(past, to_learn_from(split.train)),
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
  std::vector<Holdout> holdouts;
  holdouts.reserve(splits.splits.size());
  for (const Split& split : splits.splits) {
    // Training on a blocklist can succeed where the audit has no second class to learn from.
    if (!is_blocklist(split.train))
      holdouts.push_back({classes_of(split.train), classes_of(split.test)});
  }
  evaluation.audit = audit(present ? *present : trainer.workspace(), holdouts, seed);
  evaluation.estimated = estimated;
  return evaluation;
}

Evaluation held_out_evaluation(const Model& model, Trainer& trainer, uint64_t seed) {
  MethodResult result{model.method};
  Evaluation evaluation{"held-out training labels", model.basis.describe_asset()};
  for (const Holdout& holdout : trainer.holdouts()) {
    for (size_t i = 0; i < holdout.raw.size(); ++i) {
      result.predictions.push_back({holdout.raw[i], model.calibration.flags(holdout.raw[i]),
                                    holdout.held_out.abnormal[i] != 0});
    }
    evaluation.estimated |= holdout.held_out.presumed > 0;
  }
  result.metrics = measure(result.predictions, 0, seed);
  evaluation.methods.push_back(std::move(result));
  evaluation.audit = audit(trainer.workspace(), trainer.holdouts(), seed);
  return evaluation;
}

}  // namespace chainsift
