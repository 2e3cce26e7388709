#include "nn/samples.h"

#include <algorithm>

namespace chainsift {

void Samples::clear(size_t width) {
  rows.resize(0, width);
  sequence_starts.resize(1);
  sample_starts.resize(1);
}

std::span<float> Samples::add_row() {
  rows.resize(rows.rows() + 1, rows.cols());
  return rows.row(rows.rows() - 1);
}

void Samples::add_sample(const Samples& source, size_t sample) {
  const size_t first = source.sample_starts[sample];
  const size_t last = source.sample_starts[sample + 1];
  const size_t begin = source.sequence_starts[first];
  const size_t count = source.sequence_starts[last] - begin;
  const size_t at = rows.rows();
  rows.resize(at + count, rows.cols());
  std::copy_n(source.rows.row(begin).data(), count * rows.cols(), rows.row(at).data());
  for (size_t s = first; s < last; ++s) {
    sequence_starts.push_back(at + source.sequence_starts[s + 1] - begin);
  }
  end_sample();
}

}  // namespace chainsift
