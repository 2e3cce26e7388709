#include "jobs/inquiry.h"

#include <ctime>
#include <filesystem>

#include "base/caller.h"
#include "base/error.h"
#include "base/file.h"
#include "base/sealed.h"
#include "base/text.h"
#include "ingest/files/listing.h"
#include "investigate/reports.h"

namespace chainsift {
namespace {
namespace fs = std::filesystem;

std::string describe_file(const std::string& path) {
  // Reading more than this again would take longer than the command itself.
  constexpr uintmax_t kMostChecked = 64 << 20;
  if (path == "-") return "standard input";
  std::string place = fs::absolute(path).lexically_normal();
  if (!fs::is_regular_file(path)) return place;
  const uintmax_t size = fs::file_size(path);
  if (size > kMostChecked) return fmt::format("{} ({})", place, counted(size, "byte"));
  return fmt::format("{} ({}, CRC-32C {:08x})", place, counted(size, "byte"),
                     checksum(read_file(path)));
}

void add_files(std::string_view role, const std::vector<std::string>& paths,
               const MemoryTables& tables, Flags& record) {
  constexpr size_t kMostFiles = 100;
  std::vector<InputPath> files = list_files(paths);
  if (files.size() > kMostFiles) {
    files.clear();
    for (const std::string& path : paths) files.push_back({path});
  }
  for (size_t i = 0; i < files.size(); ++i) {
    record.emplace_back(
        files.size() == 1 ? std::string(role) : fmt::format("{} {}", role, i + 1),
        tables.contains(files[i].path) ? "a table in memory" : describe_file(files[i].path));
  }
}

}  // namespace

AccountId find_account(const Ledger& ledger, const std::string& address, const Labels& labels) {
  const std::optional<AccountId> account = ledger.find(address);
  if (!account) {
    if (const Label* label = label_of(labels, address)) fail("{}", words_for_absent(*label));
    fail("the input has no transfer of {}. Its addresses are such as {}", printable(address),
         printable(ledger.address(0)));
  }
  return *account;
}

LabelsAndServices read_any_labels(const std::vector<std::string>& paths,
                                  const MemoryTables& tables) {
  return paths.empty() ? LabelsAndServices() : read_labels_and_services(paths, tables);
}

void note_matches(const LabelsAndServices& given, const Ledger& ledger) {
  if (!given.labels.empty()) match_and_note(given.labels, ledger, LabelUse::kScreening);
  if (given.services.empty()) return;
  const auto matched = std::ranges::count_if(
      given.services, [&](const Label& label) { return ledger.find(label.address).has_value(); });
  narrate(
      fmt::format("{} of {} matched the ledger: mixers and the like, neither listed nor cleared.",
                  with_commas(matched), counted(given.services.size(), "service label")));
}

Case::Case(const Job& job, const std::string& address) {
  LabelsAndServices given = read_any_labels(job.label_paths, job.input.settings.tables);
  ledger = job.input.read();
  account = find_account(ledger, address, given.labels);
  note_matches(given, ledger);
  known.emplace(std::move(given.labels), ledger, std::move(given.services));
}

Flags record_of_inputs(const Input& input, const Ledger& ledger,
                       const std::vector<std::string>& label_paths) {
  Flags record = {
      {"chainsift", CHAINSIFT_VERSION},
      {"made", format_time(static_cast<Time>(std::time(nullptr)))},
      {"ledger", fmt::format("{} among {}", counted(ledger.transfer_count(), "transfer"),
                             counted(ledger.account_count(), "account"))}};
  add_files("input", input.paths, input.settings.tables, record);
  ReadSettings settings = input.settings;
  const Flags usual = values_of(ReadSettings().options());
  for (auto& flag : values_of(settings.options())) {
    if (std::ranges::find(usual, flag) == usual.end()) record.push_back(std::move(flag));
  }
  if (!label_paths.empty()) add_files("labels", label_paths, input.settings.tables, record);
  return record;
}

std::function<Flags()> record_later(Job job, const Ledger& ledger, Flags more) {
  for (auto& [name, table] : job.input.settings.tables) table.reset();
  return [job = std::move(job), &ledger, more = std::move(more)] {
    return record_of_inputs(job.input, ledger, job.label_paths) + more;
  };
}

Flags record_of_model(const ModelChoice& choice, const std::optional<Model>& model) {
  if (!model) return {{"model", "none"}};
  return {{"model", choice.is_given()       ? "a model in memory"
                    : choice.path().empty() ? "built-in Ethereum model"
                                            : describe_file(choice.path())},
          {"method", model->method}};
}

}  // namespace chainsift
