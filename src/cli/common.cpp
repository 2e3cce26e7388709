#include "cli/common.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/recipe.h"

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
  auto [ledger, report] = read_ledger(paths, settings);
  note(fmt::format("Read {} among {}.", counted(ledger.transfer_count(), "transfer"),
                   counted(ledger.account_count(), "account")));
  note_report(report);
  if (ledger.transfer_count() == 0) fail("the input holds no transfers");
  return std::move(ledger);
}

Option labels_option(std::vector<std::string>& paths, std::string help) {
  return {"labels", &paths, std::move(help) + "; may be given several times"};
}

Option method_option(std::string& method) {
  method = methods().front().name;
  return {.name = "method", .field = &method, .help = "The method", .choices = method_names()};
}

Option model_option(std::string& path, std::string help) {
  return {"model", &path, std::move(help)};
}

Option asset_option(std::string& asset) {
  return {"asset", &asset,
          "The asset whose amounts are read, by contract, symbol or 'native'; otherwise the one "
          "that the labelled accounts use most"};
}

Option seed_option(uint64_t& seed) { return {"seed", &seed, "The seed of all random choices"}; }

Option json_option(bool& json) { return {"json", &json, "Print JSON"}; }

Option output_option(std::string& path, std::string help) {
  return {"output", &path, std::move(help)};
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
  note(fmt::format("{} of {} matched the ledger: {} abnormal, {} normal.",
                   with_commas(labelled.size()), counted(labels.size(), "label"),
                   with_commas(abnormal), with_commas(labelled.size() - abnormal)));
  return labelled;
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

TableFormat output_format(const std::string& output, bool json) {
  if (output != "-" && !output.starts_with("/dev/")) return table_format(output);
  return json ? TableFormat::kJsonLines : TableFormat::kCsv;
}

void print(std::string_view text) { write_file("-", text); }

}  // namespace chainsift
