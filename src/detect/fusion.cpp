#include "detect/fusion.h"

#include <algorithm>

#include "base/error.h"
#include "base/multiply.h"
#include "base/parallel.h"
#include "base/text.h"
#include "learn/svd.h"
#include "nn/autoencoder.h"
#include "nn/scaler.h"

namespace chainsift {
namespace {

class Standardised : public Fusion {
 public:
  explicit Standardised(Scaler scaler) : scaler_(std::move(scaler)) {}

  size_t inputs() const override { return scaler_.width(); }
  size_t outputs() const override { return scaler_.width(); }
  Matrix apply(Matrix rows) const override {
    scaler_.apply(rows);
    return rows;
  }
  void save(Writer& writer) const override {
    writer.text("standardise");
    scaler_.save(writer);
  }

 private:
  Scaler scaler_;
};

// Onto the leading singular vectors of the training rows.
class Projected : public Fusion {
 public:
  explicit Projected(Matrix vectors) : vectors_(std::move(vectors)) {}

  size_t inputs() const override { return vectors_.rows(); }
  size_t outputs() const override { return vectors_.cols(); }
  Matrix apply(Matrix rows) const override { return multiply(rows, vectors_); }
  void save(Writer& writer) const override {
    writer.text("svd");
    writer.matrix(vectors_);
  }

 private:
  Matrix vectors_;
};

// HNND's stacked denoising autoencoder. Each layer learns from the codes of the one before.
class Sda : public Fusion {
 public:
  Sda(const FusionSettings& settings, Matrix rows, uint64_t seed)
      : scaler_(rows, Scaler::Tails::kTamed) {
    Random random(seed);
    scaler_.apply(rows);
    for (const int width : {settings.sda_first, settings.sda_second}) {
      DenoisingAutoencoder& layer = layers_.emplace_back(rows.cols(), width, random);
      layer.train(rows, settings.sda_noise,
                  {"Training the SDA", static_cast<size_t>(settings.sda_steps), 256, 0.005},
                  random);
      rows = layer.encode(rows);
    }
  }

  explicit Sda(Reader& reader) : scaler_(reader) {
    Random overwritten(0);
    size_t width = scaler_.width();
    for (int layer = 0; layer < 2; ++layer) {
      const auto next = reader.value<uint32_t>();
      Reader::expect(next >= 1 && next <= 1024);
      load_parameters(layers_.emplace_back(width, next, overwritten).parameters(), reader);
      width = next;
    }
  }

  size_t inputs() const override { return scaler_.width(); }
  size_t outputs() const override { return layers_.back().outputs(); }

  Matrix apply(Matrix rows) const override {
    Matrix fused(rows.rows(), outputs());
    parallel_for(rows.rows(), 256, [&](size_t begin, size_t end) {
      Matrix piece(end - begin, rows.cols());
      std::copy_n(rows.row(begin).data(), piece.values().size(), piece.data());
      scaler_.apply(piece);
      for (const DenoisingAutoencoder& layer : layers_) piece = layer.encode(piece);
      std::ranges::copy(piece.values(), fused.row(begin).begin());
    });
    return fused;
  }

  void save(Writer& writer) const override {
    writer.text("sda");
    scaler_.save(writer);
    for (DenoisingAutoencoder layer : layers_) {
      writer.value<uint32_t>(layer.outputs());
      save_parameters(layer.parameters(), writer);
    }
  }

 private:
  Scaler scaler_;
  std::vector<DenoisingAutoencoder> layers_;
};

}  // namespace

Options FusionSettings::options() {
  return {
      {.name = "fusion",
       .field = &kind,
       .help = "What is done to the joined features",
       .choices = {"none", "standardise", "sda", "svd"}},
      {"fusion-rank", &rank, "How many columns the SVD of the training rows keeps", 1, 1024},
      {"sda-first", &sda_first, "Width of the SDA's first layer", 1, 1024},
      {"sda-second", &sda_second, "Width of the SDA's second layer", 1, 1024},
      {"sda-steps", &sda_steps, "Training steps for each layer of the SDA", 1, 1000000},
      {"sda-noise", &sda_noise, "Deviation of the noise that the SDA learns to remove", 0, 10},
  };
}

std::unique_ptr<Fusion> fit_fusion(const FusionSettings& settings, const Matrix& rows,
                                   uint64_t seed) {
  if (settings.kind == "sda") return std::make_unique<Sda>(settings, rows, seed);
  if (settings.kind == "svd") {
    return std::make_unique<Projected>(truncated_svd(to_sparse(rows), settings.rank, seed).vectors);
  }
  if (settings.kind == "standardise") {
    return std::make_unique<Standardised>(Scaler(rows, Scaler::Tails::kKept));
  }
  return nullptr;
}

std::unique_ptr<Fusion> load_fusion(Reader& reader) {
  const std::string kind = reader.text();
  if (kind == "sda") return std::make_unique<Sda>(reader);
  if (kind == "svd") return std::make_unique<Projected>(reader.matrix());
  if (kind == "standardise") return std::make_unique<Standardised>(Scaler(reader));
  if (kind != "none") fail("this chainsift has no fusion named '{}'", printable(kind));
  return nullptr;
}

void save_fusion(const Fusion* fusion, Writer& writer) {
  fusion == nullptr ? writer.text("none") : fusion->save(writer);
}

}  // namespace chainsift
