#include <absl/strings/match.h>

#include "base/error.h"
#include "cli/command.h"
#include "cli/common.h"
#include "jobs/explain.h"

namespace chainsift {
namespace {

class Explain : public Command {
 public:
  CommandInfo info() const override {
    return {"explain",
            "Show one account's score, reasons, history, counterparties and exposure",
            {"explain 0xADDRESS my-etherscan-export.csv --labels sanctions.txt",
             "explain 0xADDRESS store --model my.model --labels labels.csv -o case.html"}};
  }

  Syntax syntax() override {
    return {
        Options{address_positional(job_.address)} + job_.input.positionals(),
        Options{job_.model.option(),
                labels_option(job_.label_paths, "Known accounts, to which exposure is measured"),
                output_option(output_, "The .html case file, or the .json or .txt to write"),
                json_option(json_)} +
            job_.options() + job_.input.settings.options()};
  }

  void run() override {
    if (json_ && absl::EndsWithIgnoreCase(output_, ".html")) {
      fail<UsageError>("--json does not go with an .html file");
    }
    check_output(output_, {job_.input.paths, job_.label_paths, {job_.model.path()}});
    ExplainedAccount(job_).save(output_, json_);
  }

 private:
  ExplainJob job_;
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<Explain>(); }

}  // namespace chainsift
