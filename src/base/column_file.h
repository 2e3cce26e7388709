#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/column.h"
#include "base/file.h"

namespace chainsift {

// What a file of columns holds. It is kept elsewhere: the file is the columns' bytes alone.
struct ColumnFileFacts {
  std::vector<uint64_t> sizes;  // Of each column, in bytes.
  uint32_t checksum = 0;
  int64_t modified = 0;  // When the checksum was last seen to hold.

  void save(Writer& writer) const;
  static ColumnFileFacts load(Reader& reader);
};

class ColumnFileWriter {
 public:
  explicit ColumnFileWriter(const std::string& path) : file_(path) {}

  // A column that nothing will read again can make way for the file's cache as it is written.
  enum class After : bool { kKeep, kDiscard };

  template <class T>
  void add(std::span<const T> column, After after = After::kKeep) {
    add_bytes({reinterpret_cast<const char*>(column.data()), column.size_bytes()}, after);
  }

  // Where the columns can be read, and what they are, once all have been added.
  const std::string& written_path() const { return file_.written_path(); }
  ColumnFileFacts facts() const;
  void commit() { file_.commit(); }

 private:
  void add_bytes(std::string_view bytes, After after);

  OutputFile file_;
  ColumnFileFacts facts_;
};

// Checking a large file means reading it, so that is done only if it has been touched, or if asked.
enum class Check : bool { kIfInDoubt, kAlways };

// Maps a file and hands out its columns in order. They outlive it, and the file's removal.
class ColumnFileReader {
 public:
  // Throws Error, which names the file alone, unless it is as the facts say.
  ColumnFileReader(const std::string& path, ColumnFileFacts facts, Check check);

  template <class T>
  void next(Column<T>& column) {
    const std::string_view bytes = next_bytes();
    Reader::expect(bytes.size() % sizeof(T) == 0);
    column = {{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)}, mapping_};
  }

  const ColumnFileFacts& facts() const { return facts_; }

 private:
  std::string_view next_bytes();

  ColumnFileFacts facts_;
  std::shared_ptr<const char> mapping_;
  size_t column_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace chainsift
