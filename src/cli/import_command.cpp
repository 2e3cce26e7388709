#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "ledger/store.h"

namespace chainsift {
namespace {

class Import : public Command {
 public:
  CommandInfo info() const override {
    return {"import",
            "Create or extend a store, which every command opens at once",
            {"import transfers.parquet -o my.store", "import today/ -o my.store",
             "import my.store -o my.store --compact --verify"}};
  }

  Syntax syntax() override {
    return {input_.positionals(),
            Options{output_option(store_, "The store's folder"),
                    {"compact", &compact_, "Rewrite the store as one segment"},
                    {"verify", &verify_, "First check every byte against the store's checksums"},
                    json_option(json_)} +
                input_.settings.options(),
            {"output"}};
  }

  void run() override {
    if (store_ == "-") fail<UsageError>("a store is a folder: give its name with -o");
    if (is_store(store_)) {
      std::erase_if(input_.paths, [&](const std::string& path) {
        std::error_code missing;
        return std::filesystem::equivalent(path, store_, missing);
      });
    }
    StoreWriter writer(store_, verify_ ? Check::kAlways : Check::kIfInDoubt);
    const Snapshot& held = writer.snapshot();
    const size_t before = held.ledger.transfer_count();
    auto [ledger, report] = input_.paths.empty()
                                ? LoadedLedger{held.ledger}
                                : read_ledger(input_.paths, input_.settings, held.ledger);
    if (before > 0 && held.ledger.subjects().empty() && !ledger.subjects().empty()) {
      fail(
          "the input has exports of particular accounts, and {} has none. With them, all its other "
          "accounts would count as fragments, and never be flagged. Import them into a new store: "
          "any command can read both at once",
          store_);
    }
    note_report(report);
    if (before > 0 && report.skipped.contains("failed")) {
      note(
          "If an earlier import did not know that these failed, the store still holds them. To "
          "leave them out, import all the files into a new store.");
    }
    if (ledger.transfer_count() == 0) fail("the input holds no transfers");
    if (compact_) ledger.merge_from(0);
    writer.commit(std::move(ledger), held.memo);

    const size_t transfers = held.ledger.transfer_count();
    note(fmt::format("Added {} to {}, which holds {} among {}.",
                     counted(transfers - before, "transfer"), store_, with_commas(transfers),
                     counted(held.ledger.account_count(), "account")));
    if (!json_) return;
    const nlohmann::ordered_json summary = {{"rows", report.rows},
                                            {"added", transfers - before},
                                            {"skipped", report.skipped},
                                            {"transfers", transfers},
                                            {"accounts", held.ledger.account_count()},
                                            {"segments", held.files.size()}};
    print(summary.dump(2) + "\n");
  }

 private:
  Input input_;
  std::string store_;
  bool compact_ = false;
  bool verify_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> import_command() { return std::make_unique<Import>(); }

}  // namespace chainsift
