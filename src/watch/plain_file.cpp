#include "watch/plain_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"

namespace chainsift {

PlainFile::PlainFile(std::string path)
    : path_(std::move(path)),
      descriptor_(checked(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666))) {}

PlainFile::~PlainFile() { ::close(descriptor_); }

int64_t PlainFile::checked(int64_t result) const {
  if (result < 0) fail("cannot use {}: {}", path_, std::strerror(errno));
  return result;
}

uint64_t PlainFile::size() const { return checked(::lseek(descriptor_, 0, SEEK_END)); }

std::string PlainFile::read(uint64_t start, size_t bytes) const {
  std::string content(bytes, '\0');
  content.resize(checked(::pread(descriptor_, content.data(), bytes, start)));
  return content;
}

void PlainFile::write(uint64_t start, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    done += checked(::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, start + done));
  }
}

void PlainFile::cut_to(uint64_t size) { checked(::ftruncate(descriptor_, size)); }

void PlainFile::sync() { checked(::fsync(descriptor_)); }

}  // namespace chainsift
