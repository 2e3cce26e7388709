#include "base/progress.h"
#include "cli/command.h"
#include "cli/common.h"
#include "jobs/trace.h"

namespace chainsift {
namespace {

class TraceCommand : public Command {
 public:
  CommandInfo info() const override {
    return {"trace",
            "Follow an account's funds forward or back",
            {"trace 0xADDRESS transfers.csv --labels exchanges.csv",
             "trace 0xADDRESS store --direction backward --rule fifo --hops 8 -o trace.graphml"}};
  }

  Syntax syntax() override {
    return {Options{address_positional(job_.address)} + job_.input.positionals(),
            Options{labels_option(job_.label_paths, "Known accounts; the trace stops at services"),
                    output_option(output_,
                                  "The .csv, .parquet, .jsonl, .json or .graphml file to write"),
                    json_option(json_)} +
                job_.options() + job_.input.settings.options()};
  }

  void run() override {
    std::optional<TableFormat> table;
    if (output_ != "-" && !TracedFunds::is_document(output_)) table = output_format(output_, json_);
    check_output(output_, {job_.input.paths, job_.label_paths});
    const TracedFunds traced(job_);
    if (table) {
      traced.write([&] { return TableWriter(output_, *table); });
    } else if (output_ != "-") {
      traced.save(output_);
    } else if (json_) {
      print(traced.json());
    } else {
      return print(traced.text());
    }
    note(traced.summary());
  }

 private:
  TraceJob job_;
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> trace_command() { return std::make_unique<TraceCommand>(); }

}  // namespace chainsift
