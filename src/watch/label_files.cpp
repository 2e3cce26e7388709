#include "watch/label_files.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "ledger/address.h"
#include "server/verdict_log.h"
#include "watch/news.h"

namespace chainsift {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kEvmSpelling = "which is 0x and 40 hex digits";

bool names_evm_address(const Labels& labels) {
  return std::ranges::any_of(labels, is_evm_address, &Label::address);
}

// Also in UTF-16, where a zero byte may follow.
bool ends_with_line_break(std::string_view text) {
  if (text.ends_with('\0')) text.remove_suffix(1);
  return text.ends_with('\n') || text.ends_with('\r');
}

}  // namespace

LabelFiles::LabelFiles(std::vector<std::string> paths, std::string verdicts_path,
                       std::chrono::milliseconds settling)
    : paths_(std::move(paths)),
      verdicts_path_(std::move(verdicts_path)),
      settling_(settling),
      in_force_(stamps()),
      tried_(in_force_),
      seen_(in_force_),
      given_(read()) {
  evm_files_ = check_addresses();  // NOLINT(*-prefer-member-initializer): it reads the member.
  if (!given_.labels.empty() && !names_evm_address(given_.labels)) {
    fail("no label is of an EVM address, {}", kEvmSpelling);
  }
}

std::vector<LabelFiles::Stamp> LabelFiles::stamps() const {
  std::vector<Stamp> all;
  try {
    for (const std::string& path : label_files_but(verdicts_path_, paths_)) {
      all.push_back({path, fs::file_size(path), fs::last_write_time(path)});
    }
  } catch (const std::exception&) {
    all.clear();  // Reading will say what is wrong.
  }
  return all;
}

LabelsAndServices LabelFiles::read() const {
  const std::vector<std::string> files = label_files_but(verdicts_path_, paths_);
  return files.empty() ? LabelsAndServices() : read_labels_and_services(files);
}

// A table or a list that stops short still parses, and would clear those that it has yet to name.
void LabelFiles::check_whole(const LabelsAndServices& fresh) const {
  if (std::ranges::includes(fresh.labels, given_.labels, {}, &Label::address, &Label::address)) {
    return;
  }
  if (fresh.labels.empty()) fail("no label is left");
  for (const Stamp& file : seen_) {
    const fs::path ending = fs::path(file.path).extension();
    if (std::ranges::count(in_force_, file) > 0) continue;
    if (file.size == 0) fail("{} is empty", file.path);
    if ((ending == ".csv" || ending == ".tsv" || ending == ".txt" || ending.empty()) &&
        !ends_with_line_break(read_file(file.path))) {
      fail("{} has lost labels and ends in mid-line; if it is whole, end it with a line break",
           file.path);
    }
  }
}

// Any word passes for an address, so an error page that was saved over a list parses too. Returns
// the files that name an EVM address now.
std::set<std::string> LabelFiles::check_addresses() const {
  std::set<std::string> evm_files;
  for (const Stamp& file : seen_) {
    Labels labels;
    try {
      labels = read_labels_and_services({file.path}).labels;
    } catch (const Error&) {
      continue;  // It can be read only beside the others.
    }
    if (names_evm_address(labels)) evm_files.insert(file.path);
    if (evm_files_.contains(file.path) && !labels.empty() && !evm_files.contains(file.path)) {
      fail("{} no longer names an EVM address, {}", file.path, kEvmSpelling);
    }
  }
  return evm_files;
}

LabelFiles::Change LabelFiles::refresh() {
  const auto now = std::chrono::steady_clock::now();
  if (std::vector<Stamp> present = stamps(); present != seen_) {
    seen_ = std::move(present);
    seen_at_ = now;
  }
  if (seen_ == tried_ || now - seen_at_ < settling_) return Change::kNone;
  tried_ = seen_;
  try {
    LabelsAndServices fresh = read();
    if (stamps() != seen_) return Change::kNone;
    check_whole(fresh);
    evm_files_ = check_addresses();
    given_ = std::move(fresh);
  } catch (const std::exception& error) {
    tell_news(fmt::format("The labels stay as they were: {}.", printable(error.what())));
    return Change::kRefused;
  }
  in_force_ = seen_;
  tell_news(
      fmt::format("The label files changed, and hold {}.", counted(given_.labels.size(), "label")));
  return Change::kTaken;
}

}  // namespace chainsift
