#include "nn/encoder.h"

#include "base/multiply.h"
#include "nn/activation.h"
#include "nn/attention.h"
#include "nn/dense.h"

namespace chainsift {
namespace {

template <class Network>
class Copyable : public Encoder {
 public:
  std::unique_ptr<Encoder> copy() const override {
    return std::make_unique<Network>(static_cast<const Network&>(*this));
  }

 private:
  Copyable() = default;
  friend Network;
};

// T2GAT attends over a sample's sequences, and the attention GRU over the steps of its only one.
class AttendedGru : public Copyable<AttendedGru> {
 public:
  AttendedGru(const EncoderShape& shape, Random& random)
      : over_steps_(shape.architecture == Architecture::kAttentionGru),
        gru_(shape.cell, shape.inputs, shape.hidden,
             over_steps_ ? Recurrent::Output::kEveryState : Recurrent::Output::kLastState, random),
        attention_({shape.hidden, shape.outputs, shape.heads}, random) {}

  Parameters parameters() override { return gru_.parameters() + attention_.parameters(); }

  const Matrix& forward(const Samples& samples, bool learning) override {
    states_ = &gru_.forward(samples.rows, samples.sequence_starts, learning);
    return attention_.forward(*states_, bags(samples));
  }

  void backward(const Samples& samples, const Matrix& d_output) override {
    gru_.backward(samples.sequence_starts, attention_.backward(*states_, bags(samples), d_output));
  }

 private:
  std::span<const uint32_t> bags(const Samples& samples) const {
    return over_steps_ ? samples.sequence_starts : samples.sample_starts;
  }

  bool over_steps_;
  Recurrent gru_;
  Attention attention_;
  const Matrix* states_ = nullptr;
};

class Lstm : public Copyable<Lstm> {
 public:
  Lstm(const EncoderShape& shape, Random& random)
      : lstm_(Cell::kLstm, shape.inputs, shape.outputs, Recurrent::Output::kLastState, random) {}

  Parameters parameters() override { return lstm_.parameters(); }
  const Matrix& forward(const Samples& samples, bool learning) override {
    return lstm_.forward(samples.rows, samples.sequence_starts, learning);
  }
  void backward(const Samples& samples, const Matrix& d_output) override {
    lstm_.backward(samples.sequence_starts, d_output);
  }

 private:
  Recurrent lstm_;
};

class Gat : public Copyable<Gat> {
 public:
  Gat(const EncoderShape& shape, Random& random)
      : attention_({shape.inputs, shape.outputs, shape.heads, Attention::Query::kFirstOfBag, 0.2F},
                   random) {}

  Parameters parameters() override { return attention_.parameters(); }
  const Matrix& forward(const Samples& samples, bool /*learning*/) override {
    return attention_.forward(samples.rows, samples.sequence_starts);
  }
  void backward(const Samples& samples, const Matrix& d_output) override {
    attention_.backward(samples.rows, samples.sequence_starts, d_output);
  }

 private:
  Attention attention_;
};

// Equation 9 has no bias.
class OneLayerGcn : public Copyable<OneLayerGcn> {
 public:
  OneLayerGcn(const EncoderShape& shape, Random& random)
      : weight_(shape.inputs, shape.outputs, shape.inputs, random) {}

  Parameters parameters() override { return {&weight_}; }

  const Matrix& forward(const Samples& samples, bool /*learning*/) override {
    output_.reset(samples.rows.rows(), weight_.value.cols());
    multiply_add(leading_columns(samples), weight_.value.data(), output_.cols(), output_.data());
    leaky_relu(output_.values(), 0);
    return output_;
  }

  void backward(const Samples& samples, const Matrix& d_output) override {
    d_linear_ = d_output;
    leaky_relu_backward(output_.values(), d_linear_.values(), 0);
    multiply_add(leading_columns(samples).transposed(), d_linear_.data(), d_linear_.cols(),
                 weight_.gradient.data());
  }

 private:
  Factor leading_columns(const Samples& samples) const {
    Factor columns = factor(samples.rows);
    columns.cols = weight_.value.rows();
    return columns;
  }

  Parameter weight_;
  Matrix output_, d_linear_;
};

class TwoLayerGcn : public Copyable<TwoLayerGcn> {
 public:
  TwoLayerGcn(const EncoderShape& shape, Random& random)
      : first_({shape.architecture, shape.inputs - 1, 0, shape.hidden}, random),
        second_(shape.hidden, shape.outputs, random) {}

  Parameters parameters() override { return first_.parameters() + second_.parameters(); }

  const Matrix& forward(const Samples& samples, bool learning) override {
    const Matrix& hidden = first_.forward(samples, learning);
    pooled_.reset(samples.size(), hidden.cols());
    for (size_t s = 0; s < samples.size(); ++s) {
      multiply_add(weights(samples, s).transposed(), hidden.row(samples.sequence_starts[s]).data(),
                   hidden.cols(), pooled_.row(s).data());
    }
    second_.forward(pooled_, output_);
    return output_;
  }

  void backward(const Samples& samples, const Matrix& d_output) override {
    second_.learn(pooled_, d_output);
    second_.backward(d_output, d_pooled_);
    d_hidden_.reset(samples.rows.rows(), pooled_.cols());
    for (size_t s = 0; s < samples.size(); ++s) {
      multiply_add(weights(samples, s), d_pooled_.row(s).data(), pooled_.cols(),
                   d_hidden_.row(samples.sequence_starts[s]).data());
    }
    first_.backward(samples, d_hidden_);
  }

 private:
  static Factor weights(const Samples& samples, size_t sample) {
    Factor column =
        factor(samples.rows, samples.sequence_starts[sample], samples.sequence_starts[sample + 1]);
    column.data += column.cols - 1;
    column.cols = 1;
    return column;
  }

  OneLayerGcn first_;
  Dense second_;
  Matrix pooled_, output_, d_pooled_, d_hidden_;
};

}  // namespace

void EncoderShape::save(Writer& writer) const {
  writer.value(architecture);
  writer.value(cell);
  for (const uint32_t size : {inputs, hidden, outputs, heads}) writer.value(size);
}

EncoderShape EncoderShape::load(Reader& reader) {
  EncoderShape shape{reader.value<Architecture>()};
  shape.cell = reader.value<Cell>();
  Reader::expect(shape.architecture <= Architecture::kTwoLayerGcn && shape.cell <= Cell::kLstm);
  for (uint32_t* size : {&shape.inputs, &shape.hidden, &shape.outputs, &shape.heads}) {
    *size = reader.value<uint32_t>();
    Reader::expect(*size >= 1 && *size <= (size == &shape.inputs ? 1U << 17 : 256U));
  }
  return shape;
}

std::unique_ptr<Encoder> make_encoder(const EncoderShape& shape, Random& random) {
  switch (shape.architecture) {
    case Architecture::kT2gat:
    case Architecture::kAttentionGru:
      return std::make_unique<AttendedGru>(shape, random);
    case Architecture::kLstm:
      return std::make_unique<Lstm>(shape, random);
    case Architecture::kGat:
      return std::make_unique<Gat>(shape, random);
    case Architecture::kOneLayerGcn:
      return std::make_unique<OneLayerGcn>(shape, random);
    case Architecture::kTwoLayerGcn:
      break;
  }
  return std::make_unique<TwoLayerGcn>(shape, random);
}

}  // namespace chainsift
