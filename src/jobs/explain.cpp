#include "jobs/explain.h"

#include <absl/strings/match.h>

#include "base/file.h"
#include "detect/trainer.h"
#include "investigate/reports.h"

namespace chainsift {

ExplainedAccount::ExplainedAccount(ExplainJob job) {
  job.model.load();
  const auto& [ledger, account, known] = case_.emplace(job, job.address);
  // Unlike a score, a history is worth showing with neither a model nor labels.
  const std::optional<Model> model = job.model.take(ledger, known->labels());
  const Basis basis =
      model ? model->basis : choose_basis(ledger, accounts_of(known->labelled()), "");
  Workspace workspace(ledger, basis.view_of(ledger));
  scene_.emplace(ledger, workspace.view().asset);
  explanation_ = explain_account(
      *scene_, *known, assess(model ? &*model : nullptr, workspace, *known, account), job.settings);
  record_ = record_later(job, ledger, record_of_model(job.model, model) + values_of(job.options()));
}

std::string ExplainedAccount::text() const {
  return explanation_text(*scene_, *case_->known, explanation_);
}

std::string ExplainedAccount::json() const {
  return explanation_json(*scene_, *case_->known, explanation_, record_());
}

std::string ExplainedAccount::html() const {
  return case_file(*scene_, *case_->known, explanation_, record_());
}

void ExplainedAccount::save(const std::string& path, bool as_json) const {
  as_json |= absl::EndsWithIgnoreCase(path, ".json");
  write_file(path, absl::EndsWithIgnoreCase(path, ".html") ? html() : as_json ? json() : text());
}

}  // namespace chainsift
