#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/files/listing.h"
#include "ingest/files/memory_table.h"

namespace arrow::io {
class InputStream;
class RandomAccessFile;
}  // namespace arrow::io

namespace chainsift {

// The longest CSV row or line of JSON, and so the largest cell.
constexpr size_t kMaxRowBytes = size_t{64} << 20;

// Whole records of a text.
struct Chunk {
  std::string text;
  uint64_t first_row = 0;
  bool last = false;
};

// How many bytes and rows of a text are whole records.
struct Cut {
  size_t bytes = 0;
  uint64_t rows = 0;
};

// The content of a file or of standard input ("-"), decompressed, and in UTF-8 if it had a mark.
// A path that is among `tables` gives that table, and no bytes.
class InputFile {
 public:
  explicit InputFile(const std::string& path, const MemoryTables& tables = {});
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::string& name() const { return name_; }
  const std::shared_ptr<arrow::Table>& table() const { return table_; }
  bool is_parquet() const { return peeked_.starts_with("PAR1"); }
  bool is_json();

  // At least `size` bytes, unless the input ends first. They stay unread.
  std::string_view peek(size_t size);
  void skip(size_t size) { peeked_.erase(0, size); }
  // Drops what follows the first `size` bytes, once all has been peeked.
  void truncate(size_t size) { peeked_.resize(size); }
  std::string read_all(size_t limit, std::string_view advice);
  std::shared_ptr<arrow::io::RandomAccessFile> seekable();

  // Gives the rest to `take`: the first chunk alone, then the others on all cores.
  void read_chunks(uint64_t first_row, const std::function<Cut(Chunk&)>& cut,
                   const std::function<void(Chunk&)>& take);

 private:
  struct Descriptor {
    int number;
    ~Descriptor();
  };

  void fill(size_t size);
  void decompress();
  void decode();
  void blank_code_fence();

  std::string name_;
  std::shared_ptr<arrow::Table> table_;
  Descriptor descriptor_{-1};
  bool plain_file_ = false;  // Neither piped nor compressed.
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string peeked_;
  int64_t size_ = INT64_MAX - 1;  // An upper bound, which keeps small files' buffers small.
  bool ended_ = false;
  bool mac_line_ends_ = false;
};

// Runs on all cores the jobs that `next` makes one at a time, until it makes an empty one.
void run_jobs(const std::function<std::function<void()>()>& next);

}  // namespace chainsift
