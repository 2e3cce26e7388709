#include <absl/strings/match.h>

#include "base/file.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/inquiry.h"
#include "investigate/reports.h"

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
    return {Options{address_positional(address_)} + input_.positionals(),
            Options{labels_option(label_paths_, "Known accounts; the trace stops at services"),
                    output_option(output_,
                                  "The .csv, .parquet, .jsonl, .json or .graphml file to write"),
                    json_option(json_)} +
                settings_.options() + input_.settings.options()};
  }

  void run() override {
    const bool graphml = absl::EndsWithIgnoreCase(output_, ".graphml");
    const bool json = absl::EndsWithIgnoreCase(output_, ".json") || (json_ && output_ == "-");
    std::optional<TableFormat> table;
    if (!graphml && !json && output_ != "-") table = output_format(output_, json_);
    check_output(output_, {input_.paths, label_paths_});
    const LabelsAndServices given = read_any_labels(label_paths_);
    const Ledger ledger = input_.read();
    const AccountId account = find_account(ledger, address_, given.labels);
    note_matches(given, ledger);
    const KnownAccounts known(given.labels, ledger, given.services);
    const Scene scene(ledger, std::nullopt);
    const Trace trace = trace_funds(scene, known, account, settings_);

    if (table) {
      TableWriter writer(output_, *table);
      write_steps(scene, known, trace, writer);
      writer.commit();
    } else if (graphml) {
      write_file(output_, trace_graphml(scene, known, trace));
    } else if (json) {
      write_file(output_, trace_json(scene, known, trace,
                                     record_of_inputs(input_, ledger, label_paths_) +
                                         values_of(settings_.options())));
    } else {
      return print(trace_text(scene, known, trace));
    }
    note(trace_summary(scene, trace));
  }

 private:
  std::string address_;
  Input input_;
  std::vector<std::string> label_paths_;
  TraceSettings settings_;
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> trace_command() { return std::make_unique<TraceCommand>(); }

}  // namespace chainsift
