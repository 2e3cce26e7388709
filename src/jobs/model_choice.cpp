#include "jobs/model_choice.h"

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/builtin.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr std::string_view kNoModel = "none";

std::optional<Model> builtin_for(const Ledger& ledger, bool has_labels) {
  if (!may_be_ethereum(ledger)) {
    const std::string objection = fmt::format(
        "built-in model is not made for this chain ({}), only for Ethereum",
        ledger.chain().empty() ? "its addresses are not Ethereum's" : printable(ledger.chain()));
    if (!has_labels) {
      fail("the {}. Give --model with one from `chainsift train`, or --labels to screen against",
           objection);
    }
    note("The " + objection + ".");
    return std::nullopt;
  }
  Model model = builtin_model();
  if (!model.basis.is_in(ledger)) {
    note(
        "Too little history: the built-in model reads transfers of ether with amounts and times, "
        "and this input has none.");
    return std::nullopt;
  }
  note_use_of_builtin(ledger);
  return model;
}

}  // namespace

Option ModelChoice::option() {
  return {"model", &path_,
          "The model that `train` wrote, or 'none'; otherwise the built-in Ethereum model"};
}

void ModelChoice::give(Model model) {
  model_ = std::move(model);
  given_ = true;
}

void ModelChoice::load() {
  if (!path_.empty() && path_ != kNoModel) model_ = load_model(path_);
}

std::optional<Model> ModelChoice::take(const Ledger& ledger, const std::optional<Labels>& labels) {
  if (path_.empty() && !given_) model_ = builtin_for(ledger, labels.has_value());
  if (model_ && labels) model_->pipeline.take_labels(*labels);
  if (!model_ && labels) note("With no model, only listed accounts have a score.");
  return std::move(model_);
}

}  // namespace chainsift
