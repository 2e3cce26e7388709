#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/parameter.h"

namespace chainsift {

// The GRUs follow HNND's equations 3 to 6: the reset gate acts before the multiplication, and the
// update gate is the share of the new candidate. PReLU gates are unbounded, so that cell's state
// is clamped.
enum class Cell : uint8_t { kGru, kPreluGru, kLstm };
constexpr float kPreluStateLimit = 10;

// A recurrent layer over many short sequences, fused, with one sequence in each vector lane.
class Recurrent {
 public:
  enum class Output : uint8_t { kLastState, kEveryState };

  Recurrent(Cell cell, size_t inputs, size_t width, Output output, Random& random);

  Parameters parameters();

  // Sequence s is rows starts[s] to starts[s + 1] of `steps`. The result has a row for each
  // sequence, or for each step. `backward` may follow only when `learning`.
  const Matrix& forward(const Matrix& steps, std::span<const uint32_t> starts, bool learning);
  void backward(std::span<const uint32_t> starts, const Matrix& d_states);

  // What the kernels work on.
  struct State {
    Cell cell;
    size_t inputs;
    size_t width;
    Output output;
    // Rows: the bias, the inputs, the state. Columns: r, z, candidate; or i, f, o, candidate.
    Parameter weight;
    Parameter slope;              // Of the PReLU.
    std::vector<uint32_t> order;  // Longest sequence first, so that lanes end together.
    std::vector<float> tape;
    std::vector<float> scratch;
    Matrix states;
  };

 private:
  State state_;
};

}  // namespace chainsift
