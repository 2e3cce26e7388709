#pragma once

#include <memory>

#include "nn/parameter.h"
#include "nn/recurrent.h"
#include "nn/samples.h"

namespace chainsift {

// A network that turns each sample into one row. It keeps its last pass, so each thread works on
// a copy of its own.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual std::unique_ptr<Encoder> copy() const = 0;
  virtual Parameters parameters() = 0;
  virtual const Matrix& forward(const Samples& samples, bool learning) = 0;
  virtual void backward(const Samples& samples, const Matrix& d_output) = 0;
};

// Saved in model files: add at the end.
enum class Architecture : uint8_t {
  kT2gat,         // A GRU over each sequence, then attention over their last states.
  kLstm,          // The last state of a sample's one sequence.
  kAttentionGru,  // Attention over every state of a sample's one sequence.
  kGat,           // Attention over a sample's one sequence, asked by its first row.
  kOneLayerGcn,   // relu(x W) of a sample's one row.
  kTwoLayerGcn,   // (the sum of w relu(x W0)) W1 over rows x that end in their weight w.
};

struct EncoderShape {
  Architecture architecture;
  uint32_t inputs;
  uint32_t hidden;
  uint32_t outputs;
  uint32_t heads = 1;
  Cell cell = Cell::kGru;

  void save(Writer& writer) const;
  static EncoderShape load(Reader& reader);
};

std::unique_ptr<Encoder> make_encoder(const EncoderShape& shape, Random& random);

}  // namespace chainsift
