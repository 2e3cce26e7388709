#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/progress.h"
#include "cli/command.h"
#include "cli/common.h"
#include "evaluate/summary.h"
#include "jobs/train.h"

namespace chainsift {
namespace {

class Train : public Command {
 public:
  CommandInfo info() const override {
    return {"train",
            "Learn from labelled accounts, and write one self-contained model file",
            {"train transfers.parquet --labels labels.csv -o my.model",
             "train exports/ --labels blocklist.txt --asset USDT -o usdt.model",
             "train transfers.csv --labels labels.csv --method hnnd --gate prelu -o prelu.model"}};
  }

  bool trains() const override { return true; }

  Syntax syntax() override {
    return {job_.input.positionals(),
            Options{labels_option(job_.label_paths, "Known accounts to learn from"),
                    output_option(output_, "The model file to write")} +
                job_.options() + Options{json_option(json_)} + job_.input.settings.options(),
            {"output"},
            &job_.recipe};
  }

  void run() override {
    job_.checked_recipe();
    check_output(output_, {job_.input.paths, job_.label_paths});
    const auto [model, labelled_accounts, held_out] = job_.run();
    save_model(model, output_);
    note(fmt::format("Wrote {}: {}, which flags scores above {:.3f}.", output_, model.method,
                     threshold_score(model)));
    if (!json_) return;
    using Json = nlohmann::ordered_json;
    const Json summary = {
        {"model", output_},
        {"method", model.method},
        {"asset", model.basis.asset ? Json(model.basis.asset->id) : nullptr},
        {"labelled_accounts", labelled_accounts},
        {"base_rate", model.calibration.base_rate},
        {"threshold", threshold_score(model)},
        {"held_out", held_out ? Json::parse(evaluation_json(*held_out)) : Json()}};
    print(summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

 private:
  TrainJob job_;
  std::string output_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace chainsift
