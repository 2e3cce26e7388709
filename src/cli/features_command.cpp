#include "cli/command.h"
#include "cli/common.h"
#include "jobs/features.h"

namespace chainsift {
namespace {

class Features : public Command {
 public:
  CommandInfo info() const override {
    return {"features",
            "Write each account's features and embeddings, for your own work",
            {"features transfers.parquet -o features.parquet",
             "features transfers.parquet --model my.model -o embeddings.parquet",
             "features transfers.csv --features original,gcn-autoencoder --describe"}};
  }

  Syntax syntax() override {
    return {job_.input.positionals(),
            Options{model_option(job_.model_path,
                                 "Write what this model reads, and its fused embedding")} +
                job_.options() +
                Options{output_option(output_, "The .csv, .parquet or .jsonl file to write"),
                        json_option(json_)} +
                job_.input.settings.options()};
  }

  void run() override {
    const TableFormat format = output_format(output_, json_);
    check_output(output_, {job_.input.paths, {job_.model_path}});
    job_.run([&] { return TableWriter(output_, format); });
  }

 private:
  FeaturesJob job_;
  std::string output_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> features_command() { return std::make_unique<Features>(); }

}  // namespace chainsift
