#include "ledger/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/sealed.h"
#include "ledger/rewrite.h"
#include "ledger/segment_files.h"

namespace chainsift {
namespace {

namespace fs = std::filesystem;

constexpr Seal kSeal{"store", 1, "import"};
constexpr std::string_view kManifest = "chainsift-store";

std::string manifest_path(const std::string& store) { return fs::path(store) / kManifest; }

std::vector<std::string> file_names(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    names.push_back(entry.path().filename());
  }
  return names;
}

bool is_segment_file(const std::string& name) {
  const auto names = segment_file_names(std::strtoull(name.c_str(), nullptr, 10));
  return std::ranges::count(names, name) > 0;
}

// What a writer that was killed leaves of a file.
bool is_unfinished(const std::string& name) {
  const fs::path meant = fs::path(name).stem().stem();
  return name.ends_with(".part") && (meant == kManifest || is_segment_file(meant));
}

std::string manifest_of(const Snapshot& snapshot) {
  Writer body;
  body.text(snapshot.ledger.chain());
  body.text(snapshot.memo);
  body.value(snapshot.next_number);
  body.value<uint32_t>(snapshot.files.size());
  for (const StoredSegment& stored : snapshot.files) {
    body.value(stored.number);
    stored.rows.save(body);
    stored.index.save(body);
  }
  return kSeal.close(body.bytes());
}

Snapshot map_snapshot(const std::string& path, Reader body, Check check) {
  Snapshot snapshot;
  snapshot.ledger.set_chain(body.text());
  snapshot.memo = body.text();
  snapshot.next_number = body.value<uint64_t>();
  for (auto left = body.value<uint32_t>(); left > 0; --left) {
    snapshot.files.push_back(
        {body.value<uint64_t>(), ColumnFileFacts::load(body), ColumnFileFacts::load(body)});
    map_segment(path, snapshot.files.back(), check, snapshot.ledger);
  }
  return snapshot;
}

[[noreturn]] void fail_to_write(const std::string& path) {
  fail("cannot write the store {}: {}", path, std::strerror(errno));
}

}  // namespace

bool is_store(const std::string& path) {
  return std::ranges::any_of(file_names(path), [](const std::string& name) {
    return name == kManifest || is_segment_file(name);
  });
}

Snapshot open_store(const std::string& path, Check check) {
  if (!fs::exists(manifest_path(path))) {
    fail("the store {} is damaged: its file {} is missing. Copy it again, or import into a new one",
         path, kManifest);
  }
  for (;;) {
    const std::string manifest = read_file(manifest_path(path));
    const Reader body(kSeal.open(manifest, path));
    try {
      return map_snapshot(path, body, check);
    } catch (const Error& error) {
      // A writer may have merged segments away since the manifest was read.
      if (read_file(manifest_path(path)) != manifest) continue;
      fail("cannot open the store {}: {}. Copy it again, or import into a new one", path,
           error.what());
    }
  }
}

StoreWriter::Lock::~Lock() { ::close(folder); }

StoreWriter::StoreWriter(std::string path, Check check) : path_(std::move(path)) {
  made_folder_ = ::mkdir(path_.c_str(), 0777) == 0;
  if (!made_folder_ && errno != EEXIST) fail_to_write(path_);
  lock_.folder = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_.folder < 0 && errno == ENOTDIR) {
    fail("{} is a file, and a store is a folder. Give another name", path_);
  }
  if (lock_.folder < 0) fail_to_write(path_);
  if (::flock(lock_.folder, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail_to_write(path_);
    fail("another process is writing the store {}. Try again when it has finished", path_);
  }
  if (is_store(path_)) {
    snapshot_ = open_store(path_, check);
  } else if (std::ranges::all_of(file_names(path_), is_unfinished)) {
    publish({});
    made_store_ = true;
  } else {
    fail("{} is neither a store nor empty. Give another folder", path_);
  }
  remove_unlisted_files();
}

StoreWriter::~StoreWriter() {
  remove_unlisted_files();
  if (!made_store_) return;
  ::unlink(manifest_path(path_).c_str());
  if (made_folder_) ::rmdir(path_.c_str());
}

void StoreWriter::commit(Ledger ledger, std::string memo) {
  merge_small_segments(ledger);
  stage(std::move(ledger));
  commit_staged(std::move(memo));
}

const Ledger& StoreWriter::stage(Ledger ledger) {
  const auto same = [](const Segment& a, const Segment& b) {
    return a.index_slot == b.index_slot && a.subjects.data() == b.subjects.data();
  };
  const size_t kept =
      std::ranges::mismatch(ledger.segments(), snapshot_.ledger.segments(), same).in1 -
      ledger.segments().begin();

  // The ledger lets go of the new segments, so that each is freed as it is written.
  std::vector<std::pair<Segment, std::vector<Asset>>> fresh;
  while (ledger.segments().size() > kept) {
    const Segment& last = ledger.segments().back();
    const std::span<const Asset> assets = ledger.assets().subspan(last.first_asset);
    fresh.emplace(fresh.begin(), last, std::vector(assets.begin(), assets.end()));
    ledger.take_back();
  }
  Snapshot next{std::move(ledger), {}, snapshot_.files, snapshot_.next_number};
  next.files.resize(kept);
  for (auto& [segment, assets] : fresh) {
    next.files.push_back(
        write_segment(path_, next.next_number++, std::move(segment), assets, next.ledger));
  }
  staged_ = std::move(next);
  return staged_.ledger;
}

void StoreWriter::commit_staged(std::string memo) {
  staged_.memo = std::move(memo);
  publish(staged_);
  remove_unlisted_files();
}

void StoreWriter::publish(Snapshot next) {
  // The segments' names reach the disk before the manifest's, and that before any file is removed.
  if (::fsync(lock_.folder) != 0) fail_to_write(path_);
  const std::string manifest = manifest_of(next);
  if (!fs::exists(manifest_path(path_)) || read_file(manifest_path(path_)) != manifest) {
    write_file(manifest_path(path_), manifest);
  }
  snapshot_ = std::move(next);
  made_store_ = false;
  if (::fsync(lock_.folder) != 0) fail_to_write(path_);
}

void StoreWriter::remove_unlisted_files() const {
  std::set<std::string> listed;
  for (const StoredSegment& stored : snapshot_.files) {
    for (const std::string& name : segment_file_names(stored.number)) listed.insert(name);
  }
  for (const std::string& name : file_names(path_)) {
    if (is_unfinished(name) || (is_segment_file(name) && !listed.contains(name))) {
      ::unlinkat(lock_.folder, name.c_str(), 0);
    }
  }
}

}  // namespace chainsift
