#include "jobs/input.h"

#include <algorithm>
#include <filesystem>

#include "base/caller.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"

namespace chainsift {
namespace fs = std::filesystem;

Options Input::positionals() {
  return {{"INPUT", &paths, "Files, folders or stores of transfers; - is standard input"}};
}

void note_report(const ReadReport& report) {
  for (const auto& [reason, rows] : report.skipped) {
    note(fmt::format("Left out {}: {}.", counted(rows, "row"), reason));
  }
  for (const std::string& text : report.notes) note(text);
}

Ledger Input::read() const {
  if (ledger) return *ledger;
  auto [fresh, report] = read_ledger(paths, settings);
  narrate(fmt::format("Read {} among {}.", counted(fresh.transfer_count(), "transfer"),
                      counted(fresh.account_count(), "account")));
  note_report(report);
  if (fresh.transfer_count() == 0) fail("the input holds no transfers");
  return std::move(fresh);
}

void check_output(const std::string& output, const std::vector<std::vector<std::string>>& inputs) {
  if (output == "-" || output.empty()) return;
  if (fs::is_directory(output)) fail("cannot write {}: it is a folder", output);
  if (!fs::is_directory(fs::absolute(output).parent_path())) {
    fail("cannot write {}: its folder does not exist", output);
  }
  for (const std::vector<std::string>& paths : inputs) {
    for (const std::string& path : paths) {
      std::error_code missing;
      if (fs::equivalent(path, output, missing)) {
        fail<UsageError>("{} is also read by this command. Write to another file", output);
      }
    }
  }
}

std::vector<LabelledAccount> match_and_note(const Labels& labels, const Ledger& ledger,
                                            LabelUse use) {
  std::vector<LabelledAccount> labelled = match_labels(labels, ledger);
  if (labelled.empty() && use == LabelUse::kLearning) {
    if (labels.empty()) fail("the label files hold no labels");
    fail(
        "none of the {} matches an account of the ledger. The labels have addresses such as {}, "
        "and the ledger such as {}",
        counted(labels.size(), "label"), printable(labels.front().address),
        printable(ledger.address(0)));
  }
  const size_t abnormal =
      std::ranges::count_if(labelled, [](const auto& one) { return one.label->abnormal; });
  (labelled.empty() ? note : narrate)(
      fmt::format("{} of {} matched the ledger: {} abnormal, {} normal.",
                  with_commas(labelled.size()), counted(labels.size(), "label"),
                  with_commas(abnormal), with_commas(labelled.size() - abnormal)));
  return labelled;
}

}  // namespace chainsift
