#include "base/column_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>

#include "base/error.h"
#include "base/parallel.h"
#include "base/sealed.h"

namespace chainsift {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kAlignment = 64;
constexpr uint64_t kPieceBytes = 8 << 20;
constexpr uint64_t kAlwaysChecked = 8 << 20;

uint64_t padded(uint64_t size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

// Mapped pages will be read again if they are needed, and the others are lost.
void drop_pages(std::string_view bytes) {
  const size_t page = ::sysconf(_SC_PAGESIZE);
  const size_t before = -reinterpret_cast<uintptr_t>(bytes.data()) % page;
  if (bytes.size() < before + page) return;
  ::madvise(const_cast<char*>(bytes.data()) + before, (bytes.size() - before) / page * page,
            MADV_DONTNEED);
}

int64_t modified_time(const std::string& path) {
  std::error_code missing;
  return fs::last_write_time(path, missing).time_since_epoch().count();
}

std::shared_ptr<const char> map_file(const std::string& path, uint64_t size) {
  const std::string name = fs::path(path).filename();
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("cannot read {}: {}", name, std::strerror(errno));
  const uint64_t found = ::lseek(descriptor, 0, SEEK_END);
  void* pages = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  const int error = errno;
  ::close(descriptor);
  if (pages == MAP_FAILED) fail("cannot map {}: {}", name, std::strerror(error));
  std::shared_ptr<const char> mapping(static_cast<const char*>(pages),
                                      [pages, size](const char*) { ::munmap(pages, size); });
  if (found != size) fail("{} is damaged: it has {} bytes, and should have {}", name, found, size);
  return mapping;
}

}  // namespace

void ColumnFileFacts::save(Writer& writer) const {
  writer.array(sizes);
  writer.value(checksum);
  writer.value(modified);
}

ColumnFileFacts ColumnFileFacts::load(Reader& reader) {
  return {reader.array<uint64_t>(), reader.value<uint32_t>(), reader.value<int64_t>()};
}

void ColumnFileWriter::add_bytes(std::string_view bytes, After after) {
  const auto write = [&](std::string_view piece) {
    parallel_for(2, 1, [&](size_t task, size_t) {
      if (task == 0) file_.write(piece);
      if (task == 1) facts_.checksum = checksum(piece, facts_.checksum);
    });
  };
  facts_.sizes.push_back(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    write(bytes.substr(at, kPieceBytes));
    if (after == After::kDiscard) drop_pages(bytes.substr(at, kPieceBytes));
  }
  write(std::string(padded(bytes.size()) - bytes.size(), '\0'));
}

ColumnFileFacts ColumnFileWriter::facts() const {
  return {facts_.sizes, facts_.checksum, modified_time(written_path())};
}

ColumnFileReader::ColumnFileReader(const std::string& path, ColumnFileFacts facts, Check check)
    : facts_(std::move(facts)) {
  uint64_t size = 0;
  for (const uint64_t column : facts_.sizes) size += padded(column);
  const int64_t modified = modified_time(path);
  mapping_ = map_file(path, size);
  if (check == Check::kIfInDoubt && size > kAlwaysChecked && modified == facts_.modified) return;
  uint32_t sum = 0;
  for (uint64_t at = 0; at < size; at += kPieceBytes) {
    const std::string_view piece(mapping_.get() + at, std::min(kPieceBytes, size - at));
    sum = checksum(piece, sum);
    if (size > kAlwaysChecked) drop_pages(piece);
  }
  if (sum != facts_.checksum) {
    fail("{} is damaged: its checksum does not match", fs::path(path).filename().string());
  }
  facts_.modified = modified;
}

std::string_view ColumnFileReader::next_bytes() {
  Reader::expect(column_ < facts_.sizes.size());
  const std::string_view bytes(mapping_.get() + offset_, facts_.sizes[column_++]);
  offset_ += padded(bytes.size());
  return bytes;
}

}  // namespace chainsift
