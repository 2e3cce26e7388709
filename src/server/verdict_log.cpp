#include "server/verdict_log.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <mutex>

#include "base/file.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/files/listing.h"
#include "ingest/files/table.h"
#include "ingest/read_labels.h"
#include "ledger/address.h"
#include "output/escape.h"

namespace chainsift {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kHeader = "address,label,category,source,note,time\n";
constexpr std::string_view kSource = "review";

// How much of the text is not a last line that a crash cut off. An editor may drop the last line
// end, but then the row's time is whole.
size_t whole_length(std::string_view text) {
  const std::string_view time = text.substr(text.rfind(',') + 1);
  return time.ends_with('Z') && parse_time(time) ? text.size() : text.rfind('\n') + 1;
}

// A cell that starts a formula gets a quote mark. A note that already looks so marked gets one
// more.
bool looks_marked(std::string_view note) {
  return note.starts_with('\'') && note.find_first_not_of('\'') != std::string_view::npos &&
         note.find_first_not_of('\'') == note.find_first_of("=+-@");
}
std::string_view unmarked(std::string_view cell) { return cell.substr(looks_marked(cell) ? 1 : 0); }

// Fills in what a label lacks: the note and time of each address's last row.
class NoteReader : public TableSink {
 public:
  explicit NoteReader(Reviews& reviews) : reviews_(reviews) { wanted = {0, 4, 5}; }

  void take(const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    for (size_t i = 0; i < batch.size(); ++i) {
      const auto found = reviews_.find(canonical_address(name_in(batch.columns[0][i])));
      if (found == reviews_.end()) continue;
      uint64_t& latest = rows_[found->first];
      if (batch.row_numbers[i] < latest) continue;
      latest = batch.row_numbers[i];
      found->second.note = unmarked(batch.columns[1][i]);
      found->second.time = parse_time(batch.columns[2][i]).value_or(kNoTime);
    }
  }

 private:
  Reviews& reviews_;
  std::mutex mutex_;
  std::map<std::string_view, uint64_t> rows_;
};

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags)
      : path_(path), number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    check(number_ >= 0);
  }
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }
  void check(bool succeeded) const {
    if (!succeeded) fail("cannot write {}: {}", path_, std::strerror(errno));
  }

 private:
  std::string path_;
  int number_;
};

void append_durably(const std::string& path, std::string line) {
  const Descriptor file(path, O_WRONLY | O_CREAT | O_APPEND);
  file.check(flock(file.number(), LOCK_EX) == 0);
  const std::string text = read_file(path);
  const size_t whole = whole_length(text);
  if (whole < text.size()) file.check(ftruncate(file.number(), whole) == 0);
  if (whole == 0) {
    line.insert(0, kHeader);
  } else if (text[whole - 1] != '\n') {
    line.insert(0, "\n");
  }
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(file.number(), rest.data(), rest.size());
    file.check(written >= 0 || errno == EINTR);
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
  file.check(fsync(file.number()) == 0);
  if (whole > 0) return;
  const Descriptor folder(fs::canonical(path).parent_path(), O_RDONLY | O_DIRECTORY);
  folder.check(fsync(folder.number()) == 0);
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return std::string(trimmed(text));
}

}  // namespace

std::vector<std::string> label_files_but(const std::string& verdicts_path,
                                         std::vector<std::string> paths) {
  const auto is_verdicts = [&](const std::string& path) {
    namespace fs = std::filesystem;
    return !verdicts_path.empty() && fs::weakly_canonical(fs::absolute(path)) ==
                                         fs::weakly_canonical(fs::absolute(verdicts_path));
  };
  std::erase_if(paths, is_verdicts);
  std::vector<std::string> files;
  if (paths.empty()) return files;
  for (const InputPath& file : list_files(paths)) {
    if (!is_verdicts(file.path)) files.push_back(file.path);
  }
  return files;
}

VerdictLog::VerdictLog(std::string path) : path_(std::move(path)) {
  if (!fs::exists(path_)) {
    if (fs::is_directory(fs::absolute(path_).parent_path())) return;
    fail("cannot write {}: its folder does not exist", path_);
  }
  const std::string text = read_file(path_);
  if (kHeader.starts_with(text)) return;
  if (column_key(text.substr(0, text.find('\n'))) != column_key(kHeader) ||
      text.substr(0, text.find('\n')).find(',') == std::string::npos) {
    fail("{} is not a file of verdicts, whose header is {}. Name another with --verdicts", path_,
         trimmed(kHeader));
  }
  if (whole_length(text) == text.find('\n') + 1) return;
  for (const Label& label : read_labels({path_})) {
    reviews_[label.address] = {label.abnormal, label.category, "", kNoTime};
  }
  InputFile input(path_);
  const std::string_view all = input.peek(text.size() + 1);
  input.truncate(whole_length(all));
  read_tables(input, [&](const Header&) { return std::make_unique<NoteReader>(reviews_); });
}

void VerdictLog::append(const std::string& address, const std::optional<Review>& review) {
  Review row = review.value_or(Review());
  row = {row.abnormal, on_one_line(row.category), on_one_line(row.note),
         static_cast<Time>(std::time(nullptr))};
  const std::string note = looks_marked(row.note) ? "'" + row.note : row.note;
  std::string line;
  for (const std::string_view cell :
       std::initializer_list<std::string_view>{address,
                                               !review        ? ""
                                               : row.abnormal ? "1"
                                                              : "0",
                                               row.category, kSource, note}) {
    append_csv_text(line, cell);
    line += ',';
  }
  append_durably(path_, line + format_time(row.time) + "\n");
  if (review) {
    reviews_[address] = std::move(row);
  } else {
    reviews_.erase(address);
  }
}

Labels VerdictLog::applied_to(Labels labels) const {
  const size_t given = labels.size();
  for (const auto& [address, review] : reviews_) {
    Label verdict{address, review.abnormal, review.category, std::string(kSource)};
    const auto end = labels.begin() + given;
    const auto old = std::ranges::lower_bound(labels.begin(), end, address, {}, &Label::address);
    if (old == end || old->address != address) {
      labels.push_back(std::move(verdict));
    } else if (!is_sanction(*old)) {
      if (verdict.category.empty() && old->abnormal == verdict.abnormal) {
        verdict.category = old->category;
      }
      *old = std::move(verdict);
    }
  }
  std::ranges::inplace_merge(labels, labels.begin() + given, {}, &Label::address);
  return labels;
}

}  // namespace chainsift
