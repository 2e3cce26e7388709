#pragma once

#include <string>
#include <vector>

#include "base/column_file.h"
#include "ledger/ledger.h"

namespace chainsift {

// A store is a folder: two files for each segment, which never change, and a manifest that lists
// them. Replacing the manifest is the one step that changes what it holds. See docs/store.md.
bool is_store(const std::string& path);

struct StoredSegment {
  uint64_t number;  // Names its files, and is never used again.
  ColumnFileFacts rows;
  ColumnFileFacts index;
};

// A store at one moment. Later writes do not disturb it.
struct Snapshot {
  Ledger ledger;
  std::string memo;  // Whatever the writer left for the next one.
  std::vector<StoredSegment> files;
  uint64_t next_number = 1;
};

// Maps it, with its graph. Throws Error, naming the store, if it is damaged or of a newer format.
Snapshot open_store(const std::string& path, Check check = Check::kIfInDoubt);

// The one writer that a store may have at a time.
class StoreWriter {
 public:
  // Creates the store if there is none. Dropped before any commit, it removes that one again.
  explicit StoreWriter(std::string path, Check check = Check::kIfInDoubt);
  ~StoreWriter();
  StoreWriter(const StoreWriter&) = delete;
  StoreWriter& operator=(const StoreWriter&) = delete;

  const Snapshot& snapshot() const { return snapshot_; }

  // Makes the store hold this ledger, durably, or leaves it as it was. Leading segments that are
  // the snapshot's own are not written again. Accounts of the others may get new numbers, since
  // small segments are merged.
  void commit(Ledger ledger, std::string memo);

  // The same in two steps, and with no merging. The first writes and indexes the new segments, and
  // gives the ledger as the store will hold it. Until the second, the store is as it was.
  const Ledger& stage(Ledger ledger);
  void commit_staged(std::string memo);

 private:
  struct Lock {
    int folder = -1;
    ~Lock();
  };

  void publish(Snapshot next);
  void remove_unlisted_files() const;

  std::string path_;
  Lock lock_;
  bool made_folder_ = false;
  bool made_store_ = false;
  Snapshot snapshot_;
  Snapshot staged_;
};

}  // namespace chainsift
