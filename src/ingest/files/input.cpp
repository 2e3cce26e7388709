#include "ingest/files/input.h"

#include <absl/strings/ascii.h>
#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "base/caller.h"
#include "base/parallel.h"
#include "ingest/files/arrow_check.h"
#include "ingest/files/reserve.h"
#include "ledger/store.h"

namespace chainsift {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr size_t kHeadBytes = size_t{64} << 10;
constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kMaxUnstreamedBytes = size_t{4} << 30;

// Bytes that were already taken from a descriptor, then the rest of it. Arrow's files refuse pipes.
class Resumed : public arrow::io::InputStream {
 public:
  Resumed(std::string taken, int descriptor) : taken_(std::move(taken)), descriptor_(descriptor) {}

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    const size_t count = taken_.copy(static_cast<char*>(out), size);
    taken_.erase(0, count);
    const ssize_t got = count > 0 ? count : TEMP_FAILURE_RETRY(read(descriptor_, out, size));
    if (got < 0) return arrow::Status::IOError(std::strerror(errno));
    return got;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    std::string bytes(std::min<size_t>(size, kHeadBytes), '\0');
    ARROW_ASSIGN_OR_RAISE(const int64_t got, Read(std::ssize(bytes), bytes.data()));
    bytes.resize(got);
    return arrow::Buffer::FromString(std::move(bytes));
  }
  arrow::Result<int64_t> Tell() const override { return arrow::Status::NotImplemented("Tell"); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string taken_;
  int descriptor_;
};

void list_folder(const fs::path& folder, std::set<fs::path>& seen, std::vector<InputPath>& files) {
  std::error_code error;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error) fail("cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  const fs::path real_folder = fs::canonical(folder);
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name.starts_with('_') || name.starts_with("~$")) continue;
    const fs::path real = entry.is_symlink() ? fs::weakly_canonical(entry) : real_folder / name;
    if (!seen.insert(real).second) continue;
    if (entry.is_directory()) {
      // A store beside the files that it was made from would hold them a second time.
      if (!is_store(entry.path())) list_folder(entry, seen, files);
    } else {
      files.push_back({entry.path(), true});
    }
  }
}

}  // namespace

std::vector<InputPath> list_files(const std::vector<std::string>& inputs) {
  std::vector<InputPath> files;
  std::set<fs::path> seen;
  for (const std::string& input : inputs) {
    std::error_code error;
    const fs::path real = fs::canonical(input, error);
    if (!seen.insert(error ? fs::path(input) : real).second) continue;
    if (input != "-" && fs::is_directory(input, error)) {
      list_folder(input, seen, files);
    } else {
      files.push_back({input});
    }
  }
  return files;
}

InputFile::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

InputFile::InputFile(const std::string& path, const MemoryTables& tables)
    : name_(path == "-" ? "standard input" : path) {
  if (const auto found = tables.find(path); found != tables.end()) {
    table_ = found->second;
    ended_ = true;
    return;
  }
  descriptor_.number = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat about{};
  if (descriptor_.number < 0 || fstat(descriptor_.number, &about) != 0) {
    fail("cannot read {}: {}", name_, std::strerror(errno));
  }
  if (S_ISDIR(about.st_mode)) fail("cannot read {}: it is a folder", name_);
  plain_file_ = S_ISREG(about.st_mode);
  if (plain_file_) size_ = about.st_size;
  stream_ = std::make_shared<Resumed>("", descriptor_.number);
  fill(kHeadBytes);
  decompress();
  if (!is_parquet()) decode();
}

void InputFile::fill(size_t size) {
  while (!ended_ && peeked_.size() < size) {
    const size_t before = peeked_.size();
    const auto wanted = std::min<int64_t>({static_cast<int64_t>(size - before), size_ + 1,
                                           static_cast<int64_t>(std::max(before, kChunkBytes))});
    peeked_.resize(before + wanted);
    const int64_t got = checked(name_, stream_->Read(wanted, peeked_.data() + before));
    peeked_.resize(before + got);
    ended_ = got == 0;
    size_ = std::max<int64_t>(size_ - got, got > size_ ? kChunkBytes : 0);
    if (mac_line_ends_) std::replace(peeked_.begin() + before, peeked_.end(), '\r', '\n');
  }
}

void InputFile::decompress() {
  static constexpr std::pair<std::string_view, arrow::Compression::type> kMagic[] = {
      {"\x1f\x8b", arrow::Compression::GZIP},
      {"\x28\xb5\x2f\xfd", arrow::Compression::ZSTD},
      {"\x50\x2a\x4d\x18", arrow::Compression::ZSTD},  // As pzstd starts its files.
      {"BZh9", arrow::Compression::BZ2}};
  for (const auto& [magic, type] : kMagic) {
    if (!peeked_.starts_with(magic)) continue;
    const auto codec = checked(name_, arrow::util::Codec::Create(type));
    const auto packed = std::make_shared<Resumed>(std::exchange(peeked_, {}), descriptor_.number);
    stream_ = checked(name_, arrow::io::CompressedInputStream::Make(codec.get(), packed));
    plain_file_ = false;
    ended_ = false;
    size_ = INT64_MAX - 1;
    fill(kHeadBytes);
    return;
  }
}

void InputFile::decode() {
  if (peeked_.starts_with("\xff\xfe") || peeked_.starts_with("\xfe\xff")) {
    const char* encoding = peeked_.starts_with("\xff\xfe\0\0"sv) ? "UTF-32" : "UTF-16";
    std::string wide = read_all(kMaxUnstreamedBytes, "save it as UTF-8");
    peeked_.resize(2 * wide.size());
    char* from = wide.data();
    char* to = peeked_.data();
    size_t unread = wide.size();
    size_t room = peeked_.size();
    const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding),
                                                            iconv_close);
    iconv(converter.get(), &from, &unread, &to, &room);
    if (unread > 0) fail_damaged(name_, fmt::format("it is not whole {}", encoding));
    peeked_.resize(peeked_.size() - room);
  }
  while (peeked_.starts_with("\xef\xbb\xbf")) skip(3);
  mac_line_ends_ = peeked_.find('\n') == std::string::npos;
  mac_line_ends_ = mac_line_ends_ && peeked_.find('\r') < peeked_.size() - 1;
  if (mac_line_ends_) std::ranges::replace(peeked_, '\r', '\n');
  if (peeked_.starts_with("```")) blank_code_fence();
}

// Text that was pasted from a chat or a README. The rows keep their numbers.
void InputFile::blank_code_fence() {
  fill(kMaxRowBytes);
  std::fill(peeked_.begin(), std::ranges::find(peeked_, '\n'), ' ');
  const std::string_view text = absl::StripTrailingAsciiWhitespace(peeked_);
  if (ended_ && text.ends_with("\n```")) truncate(text.size() - 3);
}

bool InputFile::is_json() {
  const std::string_view head = absl::StripLeadingAsciiWhitespace(peek(kHeadBytes));
  if (head.starts_with('{') || head.starts_with("//") || head.starts_with(">> {")) return true;
  // A title or a column name may start with a bracket too.
  return head.starts_with('[') &&
         absl::StripLeadingAsciiWhitespace(head.substr(1)).find_first_of("{[]\"") == 0;
}

std::string_view InputFile::peek(size_t size) {
  fill(size);
  return peeked_;
}

std::string InputFile::read_all(size_t limit, std::string_view advice) {
  const bool known_large = plain_file_ && size_ + peeked_.size() > limit;
  // With room for the padding that the JSON parser needs.
  if (plain_file_ && !known_large)
    reserve_in_huge_pages(peeked_, size_ + peeked_.size() + kHeadBytes);
  if (known_large || peek(limit + 1).size() > limit) {
    fail("{} is over {} MB, the most that is read in one piece; {}", name_, limit >> 20, advice);
  }
  return std::exchange(peeked_, {});
}

std::shared_ptr<arrow::io::RandomAccessFile> InputFile::seekable() {
  if (plain_file_) return checked(name_, arrow::io::ReadableFile::Open(dup(descriptor_.number)));
  return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(
      read_all(kMaxUnstreamedBytes, "give it as a file, not compressed or piped")));
}

void InputFile::read_chunks(uint64_t first_row, const std::function<Cut(Chunk&)>& cut,
                            const std::function<void(Chunk&)>& take) {
  const auto next_chunk = [&] {
    auto chunk = std::make_shared<Chunk>();
    chunk->first_row = first_row;
    for (size_t size = std::max(kChunkBytes, peeked_.size());; size *= 2) {
      fill(size);
      chunk->text = std::exchange(peeked_, {});
      chunk->last = ended_;
      const Cut whole = cut(*chunk);
      if (chunk->last) return chunk;
      if (whole.bytes > 0) {
        peeked_.reserve(kChunkBytes);
        peeked_.assign(chunk->text, whole.bytes);
        chunk->text.resize(whole.bytes);
        first_row += whole.rows;
        return chunk;
      }
      if (size >= kMaxRowBytes) {
        fail("{}, row {}: it is longer than the limit of {} MB; look there for an unclosed quote",
             name_, first_row, kMaxRowBytes >> 20);
      }
      peeked_ = std::move(chunk->text);
    }
  };
  take(*next_chunk());
  if (ended_) return;
  run_jobs([&]() -> std::function<void()> {
    if (ended_) return nullptr;
    return [&take, chunk = next_chunk()] { take(*chunk); };
  });
}

void run_jobs(const std::function<std::function<void()>()>& next) {
  using Job = std::function<void()>;
  Caller* const caller = current_caller();
  const auto run = [&](const Job& job) {
    const WorkingFor working(caller);
    job();
  };
  const auto make = [&](tbb::flow_control& flow) {
    const WorkingFor working(caller);
    stop_if_interrupted();
    Job job = next();
    if (!job) flow.stop();
    return job;
  };
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(thread_count() + 1,
                           tbb::make_filter<void, Job>(tbb::filter_mode::serial_in_order, make) &
                               tbb::make_filter<Job, void>(tbb::filter_mode::parallel, run));
  });
}

}  // namespace chainsift
