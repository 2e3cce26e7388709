#include "jobs/evaluate.h"

#include "base/error.h"
#include "base/file.h"
#include "evaluate/summary.h"
#include "ingest/read_labels.h"
#include "jobs/options.h"

namespace chainsift {

Options EvaluateJob::options() {
  return Options{{.name = "method",
                  .field = &method_list,
                  .help = "The methods, with commas between",
                  .choices = method_names()}} +
         split.options() +
         Options{asset_option(asset),
                 seed_option(seed),
                 {"report", &report,
                  "Also write an HTML page with precision-recall and calibration curves"}};
}

std::vector<Recipe> EvaluateJob::checked_recipes() const {
  std::vector<Recipe> recipes;
  recipes.reserve(method_list.size());
  for (const std::string& method : method_list) recipes.push_back(make_recipe(method, recipe));
  if (recipes.empty()) fail<UsageError>("--method needs at least one method");
  split.check();
  return recipes;
}

Evaluation EvaluateJob::run() const {
  const std::vector<Recipe> recipes = checked_recipes();
  if (label_paths.empty()) fail<UsageError>("--labels is required");
  check_output(report, {input.paths, label_paths});
  const Labels labels = read_labels(label_paths, split.column(), nullptr, input.settings.tables);
  const Ledger ledger = input.read();
  match_and_note(labels, ledger, LabelUse::kLearning);

  Evaluation evaluation = evaluate(ledger, labels, recipes, split, asset, seed);
  evaluation.changes = recipe;
  if (!report.empty()) write_file(report, evaluation_page(evaluation));
  return evaluation;
}

}  // namespace chainsift
