#include "base/archive.h"

#include "base/buffer.h"
#include "base/error.h"

namespace chainsift {
namespace {

void append(std::string& bytes, std::string_view content) {
  // With room to spare, so that what follows a huge table does not move it.
  reserve_more(bytes, content.size() + content.size() / 4);
  bytes.append(content);
}

}  // namespace

void Writer::text(std::string_view content) {
  value<uint64_t>(content.size());
  append(bytes_, content);
}

void Writer::matrix(const Matrix& values) {
  value<uint32_t>(values.rows());
  value<uint32_t>(values.cols());
  append(bytes_, {reinterpret_cast<const char*>(values.data()), values.values().size_bytes()});
}

Matrix Reader::matrix() {
  const uint64_t rows = value<uint32_t>();
  const uint64_t cols = value<uint32_t>();
  expect(rows * cols <= rest_.size() / sizeof(float));
  const std::string_view content = take(rows * cols * sizeof(float));
  Matrix values(rows, cols);
  if (!content.empty()) std::memcpy(values.data(), content.data(), content.size());
  return values;
}

void Reader::expect(bool consistent) {
  if (!consistent) fail("its contents are damaged");
}

std::string_view Reader::take(uint64_t size) {
  expect(size <= rest_.size());
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

}  // namespace chainsift
