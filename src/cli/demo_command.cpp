#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "detect/scoring.h"
#include "evaluate/summary.h"
#include "output/text_table.h"
#include "simulate/simulation.h"

namespace chainsift {
namespace {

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
            {"demo", "demo --method statistical --seed 7"}};
  }

  Syntax syntax() override { return {{}, {method_option(method_), seed_option(seed_)}}; }

  void run() override {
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
      (one.label->group <= "2" ? split.train : split.test).push_back(one);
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
  }

 private:
  std::string method_;
  uint64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> demo_command() { return std::make_unique<Demo>(); }

}  // namespace chainsift
