#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/common.h"
#include "evaluate/reproduce/protocol.h"
#include "ingest/read_labels.h"

namespace chainsift {
namespace {

class Reproduce : public Command {
 public:
  CommandInfo info() const override {
    return {"reproduce",
            "Run the experiments of the paper hnnd or svd-gan on any ledger",
            {"reproduce hnnd transfers.parquet --labels phishers.txt -o results",
             "reproduce hnnd transfers.parquet --labels phishers.txt --runs 1 --skip-sweeps",
             "reproduce svd-gan edges.csv --labels labels.csv -o results"}};
  }

  bool trains() const override { return true; }

  Syntax syntax() override {
    return {
        Options{{"PAPER", &settings_.paper, "hnnd or svd-gan"}} + input_.positionals(),
        Options{labels_option(label_paths_, "Known accounts to learn from and test on")} +
            settings_.options() +
            Options{asset_option(settings_.asset), seed_option(settings_.seed), json_option(json_),
                    output_option(folder_,
                                  "A folder for PAPER.txt, PAPER.json and the page of plots, "
                                  "PAPER.html")} +
            input_.settings.options(),
        {"labels"},
        &settings_.recipe};
  }

  void run() override {
    settings_.check();
    const Labels labels = read_labels(label_paths_);
    const Ledger ledger = input_.read();
    match_and_note(labels, ledger, LabelUse::kLearning);
    if (!folder_.empty()) make_folder();

    const Reproduction result =
        (settings_.paper == "hnnd" ? reproduce_hnnd : reproduce_svd_gan)(ledger, labels, settings_);
    if (!folder_.empty()) {
      write_file(path(".txt"), reproduction_text(result));
      write_file(path(".json"), reproduction_json(result));
      write_file(path(".html"), reproduction_page(result));
      note(fmt::format("Wrote {}, with .txt and .json beside it.", path(".html")));
    }
    print(json_ ? reproduction_json(result) : reproduction_text(result));
  }

 private:
  std::string path(const char* ending) const {
    return std::filesystem::path(folder_) / (settings_.paper + ending);
  }

  void make_folder() const {
    std::error_code problem;
    std::filesystem::create_directories(folder_, problem);
    if (problem) fail("cannot create the folder {}: {}", folder_, problem.message());
    for (const char* ending : {".txt", ".json", ".html"}) {
      check_output(path(ending), {input_.paths, label_paths_});
    }
  }

  ReproduceSettings settings_;
  Input input_;
  std::vector<std::string> label_paths_;
  std::string folder_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> reproduce_command() { return std::make_unique<Reproduce>(); }

}  // namespace chainsift
