#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/serving.h"
#include "detect/scoring.h"
#include "evaluate/summary.h"
#include "investigate/known.h"
#include "output/text_table.h"
#include "simulate/simulation.h"

namespace chainsift {
namespace {

bool is_for_training(const Label& label) { return label.group <= "2"; }

// What an analyst would have: the schemes found so far, and the well-known services.
Labels labels_to_review_with(Labels labels) {
  std::erase_if(labels, [](const Label& label) {
    return !is_for_training(label) || (!label.abnormal && !classify(label).service);
  });
  for (Label& label : labels) label.source = "the simulator";
  return labels;
}

std::string findings(const Workspace& workspace, std::span<const Verdict> verdicts,
                     std::span<const LabelledAccount> truth) {
  std::vector<std::vector<std::string>> rows = {
      {"Address", "Score", "Flagged", "Received", "Sent", "Simulated as"}};
  for (const Verdict& verdict : verdicts.first(std::min<size_t>(verdicts.size(), 10))) {
    const Degree& degree = workspace.graph().degree(verdict.account);
    rows.push_back({std::string(workspace.ledger().address(verdict.account)),
                    fmt::format("{:.3f}", verdict.score), verdict.flagged ? "yes" : "no",
                    with_commas(degree.received), with_commas(degree.sent),
                    find_label(truth, verdict.account)->category});
  }
  return align_columns(rows);
}

class Demo : public Command {
 public:
  CommandInfo info() const override {
    return {"demo",
            "Simulate a ledger, train, evaluate, score and show the findings",
            {"demo", "demo --serve", "demo --method statistical --seed 7"}};
  }

  bool trains() const override { return true; }

  Syntax syntax() override {
    return {{},
            Options{method_option(method_),
                    seed_option(seed_),
                    {"serve", &serve_, "Then open the review page on the simulated data"}} +
                serving_.options()};
  }

  void run() override {
    if (serve_) serving_.open();
    const Simulation simulation = simulate({}, seed_);
    const Ledger ledger = simulated_ledger(simulation);
    const Labels labels = simulated_labels(simulation);
    print(fmt::format(
        "This data is simulated, so its figures say nothing about a real chain.\n"
        "It has {} among {}: users, exchanges, miners and merchants,\n"
        "with phishing, Ponzi, peel-chain, fan-in and cycle schemes planted among them.\n\n",
        counted(ledger.transfer_count(), "transfer"), counted(ledger.account_count(), "account")));

    // A scheme's accounts share a fold, so the test is on schemes that the model never saw.
    Split split;
    for (const LabelledAccount& one : match_labels(labels, ledger)) {
      (is_for_training(*one.label) ? split.train : split.test).push_back(one);
    }
    const std::vector<AccountId> hidden = accounts_of(split.test);
    Trainer trainer(ledger, choose_basis(ledger, {}, ""), seed_);
    const Model model = trainer.train(make_recipe(method_), split.train, hidden);
    MethodResult result{model.method, predict(model, trainer.workspace(), split.test)};
    result.metrics = measure(result.predictions, kResamples, seed_);
    print(
        fmt::format("Trained {} on {}.\n{}\n", model.method, counted(split.train.size(), "label"),
                    evaluation_text({"the other labels", model.basis.describe_asset(), {result}})));

    print(
        fmt::format("The riskiest of those accounts:\n\n{}\n"
                    "On your own data:\n"
                    "  chainsift train transfers.csv --labels labels.csv -o my.model\n"
                    "  chainsift score transfers.csv --model my.model -o scores.csv\n",
                    findings(trainer.workspace(),
                             score_accounts(&model, trainer.workspace(), hidden, {}), split.test)));
    if (!serve_) return;
    serving_.run(ledger, model, labels_to_review_with(labels),
                 {{"data", "simulated data"}, {"method", model.method}});
  }

 private:
  std::string method_;
  uint64_t seed_ = 1;
  bool serve_ = false;
  Serving serving_{"demo-verdicts.csv"};
};

}  // namespace

std::unique_ptr<Command> demo_command() { return std::make_unique<Demo>(); }

}  // namespace chainsift
