#include "cli/command.h"
#include "cli/common.h"
#include "jobs/score.h"

namespace chainsift {
namespace {

class Score : public Command {
 public:
  CommandInfo info() const override {
    return {
        "score",
        "Write a row for each account, riskiest first",
        {"score my-etherscan-export.csv", "score transfers.parquet --model my.model -o scores.csv",
         "score export.csv --labels sanctions.txt --all",
         "score transfers.csv --model my.model --accounts customers.txt --base-rate 0.001"}};
  }

  Syntax syntax() override {
    return {
        job_.input.positionals(),
        Options{job_.model.option(),
                labels_option(job_.label_paths,
                              "Known accounts: they are listed or cleared, and inform the model"),
                {"accounts", &job_.accounts_path, "Score only the addresses in this file"}} +
            job_.options() +
            Options{output_option(output_, "The .csv, .parquet or .jsonl file to write"),
                    json_option(json_)} +
            job_.input.settings.options()};
  }

  void run() override {
    const TableFormat format = output_format(output_, json_);
    check_output(output_,
                 {job_.input.paths, job_.label_paths, {job_.model.path(), job_.accounts_path}});
    job_.run([&] { return TableWriter(output_, format); });
  }

 private:
  ScoreJob job_;
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<Score>(); }

}  // namespace chainsift
