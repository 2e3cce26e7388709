#include "ingest/read_labels.h"

#include <algorithm>
#include <set>

#include "base/progress.h"
#include "base/runs.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/labels/label_file.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

struct Claim {
  LabelEntry entry;
  size_t file;

  // A later table corrects an earlier one. Within a file, the order of rows must not matter.
  auto weight() const {
    const Label& label = entry.label;
    const bool own = entry.authority == Authority::kTable || entry.authority == Authority::kReview;
    return std::tuple(entry.authority, own ? file : 0, label.abnormal, !label.category.empty(),
                      std::tie(label.category, label.source, label.group));
  }
};

Label merge(std::span<Claim> claims, LabelReport& report) {
  Label& label = std::ranges::max_element(claims, {}, &Claim::weight)->entry.label;
  bool conflict = false;
  std::string group;
  std::string category;
  for (const Claim& claim : claims) {
    const Label& other = claim.entry.label;
    conflict |= other.abnormal != label.abnormal;
    group = std::max(group, other.group);
    if (other.abnormal == label.abnormal) category = std::max(category, other.category);
  }
  if (conflict) report.conflicts.push_back(label.address);
  if (label.group.empty()) label.group = group;
  if (label.category.empty()) label.category = category;
  return std::move(label);
}

// A mistyped address matches nothing, which would pass for a clean result.
void note_malformed(LabelFile& file) {
  std::vector<std::string_view> malformed;
  size_t sound = 0;
  for (const LabelEntry& entry : file.entries()) {
    const std::string& address = entry.label.address;
    if (is_evm_address(address)) {
      ++sound;
    } else if (address.starts_with("0x")) {
      malformed.push_back(address);
    }
  }
  if (malformed.empty() || malformed.size() > sound) return;
  note(fmt::format("{}: the address is cut short or mistyped in {}, such as {}.",
                   printable(file.name()), counted(malformed.size(), "label"),
                   quoted_cell(malformed[0])));
}

void take_services(LabelFile& file, Labels& services) {
  std::erase_if(file.entries(), [&](const LabelEntry& entry) {
    const Label& label = entry.label;
    if (entry.decided || is_null(label.address) || !means_service(label.category, false) ||
        names_victims(label.category)) {
      return false;
    }
    services.push_back({label.address, false, label.category, label.source});
    return true;
  });
}

Labels read_files(const std::vector<std::string>& paths, const std::string& group_column,
                  LabelReport* report, Labels* services, const MemoryTables& tables) {
  LabelReport found;
  std::vector<Claim> claims;
  const std::vector<InputPath> files = list_files(paths);
  bool has_groups = group_column.empty();
  for (size_t i = 0; i < files.size(); ++i) {
    LabelFile file(files[i].path, group_column, false, tables);
    has_groups |= file.has_groups();
    found.rows += file.entries().size();
    if (services != nullptr) take_services(file, *services);
    const size_t undecided = std::erase_if(file.entries(), std::not_fn(&LabelEntry::decided));
    found.undecided += undecided;
    if (undecided > 0) {
      note(fmt::format("{}: left out {} with no address, or saying neither abnormal nor normal.",
                       printable(file.name()), counted(undecided, "label")));
    }
    note_malformed(file);
    for (LabelEntry& entry : file.entries()) claims.push_back({std::move(entry), i});
  }
  if (!has_groups) fail("no label file has a column named {}", quoted_cell(group_column));

  const auto address = [](const Claim& claim) -> const std::string& {
    return claim.entry.label.address;
  };
  std::ranges::sort(claims, {}, address);
  Labels labels;
  each_run(
      std::span(claims), [&](const Claim& a, const Claim& b) { return address(a) == address(b); },
      [&](std::span<Claim> same) { labels.push_back(merge(same, found)); });
  if (!found.conflicts.empty()) {
    note(fmt::format(
        "Labels conflict for {}, such as {}. Sanctions stand first, then a review's verdicts, "
        "then tables with a label column (the later file first), then lists.",
        counted(found.conflicts.size(), "account"), printable(found.conflicts[0])));
  }
  if (report != nullptr) *report = std::move(found);
  return labels;
}

}  // namespace

Labels read_labels(const std::vector<std::string>& paths, const std::string& group_column,
                   LabelReport* report, const MemoryTables& tables) {
  return read_files(paths, group_column, report, nullptr, tables);
}

LabelsAndServices read_labels_and_services(const std::vector<std::string>& paths,
                                           const MemoryTables& tables) {
  LabelsAndServices read;
  read.labels = read_files(paths, "", nullptr, &read.services, tables);
  return read;
}

std::vector<std::string> read_addresses(const std::string& path, const MemoryTables& tables) {
  LabelFile file(path, "", true, tables);
  std::set<std::string> addresses;
  for (LabelEntry& entry : file.entries()) {
    if (entry.decided) addresses.insert(std::move(entry.label.address));
  }
  return {addresses.begin(), addresses.end()};
}

}  // namespace chainsift
