#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"

namespace chainsift {

// Ragged input for a network: a sample is some sequences, and a sequence is some rows.
struct Samples {
  Matrix rows;
  std::vector<uint32_t> sequence_starts = {0};  // Into rows, with the end last.
  std::vector<uint32_t> sample_starts = {0};    // Into sequences, with the end last.

  size_t size() const { return sample_starts.size() - 1; }

  void clear(size_t width);
  // The row to fill. It stays valid until the next is added.
  std::span<float> add_row();
  void end_sequence() { sequence_starts.push_back(rows.rows()); }
  void end_sample() { sample_starts.push_back(sequence_starts.size() - 1); }
  void add_sample(const Samples& source, size_t sample);
};

}  // namespace chainsift
