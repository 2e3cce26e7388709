#include <absl/cleanup/cleanup.h>

#include <csignal>
#include <filesystem>

#include "base/progress.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/serving.h"
#include "detect/builtin.h"
#include "jobs/model_choice.h"
#include "jobs/options.h"
#include "watch/watch.h"

namespace chainsift {
namespace {

class WatchCommand : public Command {
 public:
  CommandInfo info() const override {
    return {"watch",
            "Follow a chain into a store, and write an alert for what is abnormal",
            {"watch my.store --rpc http://127.0.0.1:8545 --labels sanctions.txt",
             "watch my.store --model my.model --confirmations 2 --port 8377 >> alerts.jsonl"}};
  }

  Syntax syntax() override {
    return {{{"STORE", &settings_.store, "The store's folder, which is made if there is none"}},
            Options{model_.option(),
                    labels_option(settings_.label_paths,
                                  "Known accounts, which are read again when the files change")} +
                settings_.options() + serving_.options()};
  }

  void run() override {
    // A reader that goes away ends a watch with a message, not in silence.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    std::optional<ReviewSettings> review;
    if (serving_.is_wanted()) {
      check_output(serving_.verdicts_path(), {{settings_.store}, {model_.path()}});
      serving_.open();
      review = {serving_.log(),
                {{"chainsift", CHAINSIFT_VERSION},
                 {"made", ""},
                 {"input", std::filesystem::absolute(settings_.store)},
                 {"model", model_.path().empty() ? "the default" : model_.path()}}};
    }
    model_.load();
    const auto choose = [&](const std::string& chain) { return model_for(chain); };
    Watch watch(settings_, choose, print, std::move(review));
    if (!serving_.is_wanted()) return watch.run();

    const std::jthread server([&] {
      try {
        serving_.server().run([&](const Request& request) { return watch.answer(request); });
      } catch (const Error& error) {
        note(fmt::format("The page and the metrics are down: {}.", error.what()));
      }
    });
    const absl::Cleanup stop = [&] { serving_.server().stop(); };
    note(fmt::format("The review page is at {0} and the metrics at {0}api/metrics",
                     serving_.address()));
    watch.run();
  }

 private:
  // It goes by the chain alone, since the store may still be empty.
  std::optional<Model> model_for(const std::string& chain) {
    Ledger empty;
    empty.set_chain(chain);
    if (model_.path().empty() && may_be_ethereum(empty)) {
      note("Using the built-in Ethereum model. An alert is a lead to review, not proof.");
      return builtin_model();
    }
    return model_.take(empty,
                       settings_.label_paths.empty() ? std::nullopt : std::optional(Labels()));
  }

  WatchSettings settings_;
  ModelChoice model_;
  Serving serving_{"verdicts.csv", Serving::kNoPort};
};

}  // namespace

std::unique_ptr<Command> watch_command() { return std::make_unique<WatchCommand>(); }

}  // namespace chainsift
