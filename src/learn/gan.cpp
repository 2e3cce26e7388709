#include "learn/gan.h"

#include <algorithm>

#include "base/progress.h"
#include "nn/activation.h"
#include "nn/adam.h"

namespace chainsift {
namespace {

constexpr float kSlope = 0.2F;
constexpr size_t kPoolPlaces = 1 << 15;

void apply_mask(const float* __restrict mask, float* __restrict values, size_t size) {
  for (size_t i = 0; i < size; ++i) values[i] *= mask[i];
}

// Fills rows [begin, end) of the batch with random rows of `from`.
void draw_rows(const Matrix& from, Matrix& batch, size_t begin, size_t end, Random& random) {
  for (size_t r = begin; r < end; ++r) {
    std::ranges::copy(from.row(random.below(from.rows())), batch.row(r).begin());
  }
}

}  // namespace

Options GanSettings::options() {
  return {
      {"gan-steps", &steps, "Training steps of the GAN", 1, 1e7},
      {"gan-noise", &noise, "Random numbers that the GAN's generator starts from", 1, 8192},
      {"gan-width", &width, "Units in each of the GAN's hidden layers", 1, 4096},
      {"gan-batch", &batch, "Real rows in each step of the GAN", 1, 4096},
      {"gan-rate", &rate, "Learning rate of the GAN", 1e-7, 0.1},
      {"gan-momentum", &momentum, "Decay of Adam's first moment in the GAN", 0, 0.9999},
      {"gan-dropout", &dropout, "Share of the discriminator's units dropped in a step", 0, 0.9},
  };
}

GanNetwork::GanNetwork(size_t inputs, size_t width, size_t outputs, double dropout, Random& random)
    : layers_{Dense(inputs, width, random), Dense(width, width, random),
              Dense(width, width, random), Dense(width, outputs, random)},
      dropout_(dropout) {}

Parameters GanNetwork::parameters() {
  Parameters all;
  for (Dense& layer : layers_) all = all + layer.parameters();
  return all;
}

const Matrix& GanNetwork::forward(const Matrix& x, Random* random) {
  masks_ = {};
  for (size_t layer = 0; layer < kLayers; ++layer) {
    layers_[layer].forward(layer == 0 ? x : outputs_[layer - 1], outputs_[layer]);
    if (layer + 1 == kLayers) break;
    const std::span<float> values = outputs_[layer].values();
    leaky_relu(values, kSlope);
    if (random == nullptr) continue;
    while (mask_pool_.size() < kPoolPlaces + values.size()) {
      mask_pool_.push_back(random->chance(dropout_) ? 0 : 1 / (1 - dropout_));
    }
    masks_[layer] = &mask_pool_[random->below(kPoolPlaces)];
    apply_mask(masks_[layer], values.data(), values.size());
  }
  sigmoid(outputs_.back().values());
  return outputs_.back();
}

void GanNetwork::step_back(size_t layer, Matrix& gradient) {
  layers_[layer].backward(gradient, spare_);
  std::swap(gradient, spare_);
  if (layer == 0) return;
  if (masks_[layer - 1] != nullptr) {
    apply_mask(masks_[layer - 1], gradient.data(), gradient.values().size());
  }
  leaky_relu_backward(outputs_[layer - 1].values(), gradient.values(), kSlope);
}

void GanNetwork::learn(const Matrix& x, Matrix& gradient) {
  for (size_t layer = kLayers - 1; layer > 0; --layer) {
    layers_[layer].learn(outputs_[layer - 1], gradient);
    step_back(layer, gradient);
  }
  layers_[0].learn(x, gradient);
}

void GanNetwork::input_gradient(Matrix& gradient) {
  for (size_t layer = kLayers; layer-- > 0;) step_back(layer, gradient);
}

void learn_to_tell(GanNetwork& discriminator, const Matrix& rows, Random& random) {
  Matrix gradient = discriminator.forward(rows, &random);
  for (size_t r = 0; r < rows.rows(); ++r) {
    gradient(r, 0) = (gradient(r, 0) - (r < rows.rows() / 2)) / rows.rows();
  }
  discriminator.learn(rows, gradient);
}

void learn_to_pass(GanNetwork& generator, const Matrix& noise, const Matrix& fakes,
                   GanNetwork& discriminator, Random& random) {
  Matrix gradient = discriminator.forward(fakes, &random);
  for (float& value : gradient.values()) value = (value - 1) / fakes.rows();
  discriminator.input_gradient(gradient);
  sigmoid_backward(fakes.values(), gradient.values());
  generator.learn(noise, gradient);
}

Gan::Gan(const GanSettings& settings, const Matrix& real, Random& random)
    : noise_(settings.noise), generator_(noise_, settings.width, real.cols(), 0, random) {
  GanNetwork discriminator(real.cols(), settings.width, 1, settings.dropout, random);
  const AdamSettings adam{.rate = settings.rate, .mean_decay = settings.momentum};
  Adam generator_adam(generator_.parameters(), adam);
  Adam discriminator_adam(discriminator.parameters(), adam);
  // Drawing every normal number afresh would take a third of a step.
  std::vector<float> pool(kPoolPlaces + noise_);
  for (float& value : pool) value = random.normal();

  const size_t batch = settings.batch;
  Matrix noise(batch, noise_);
  Matrix rows(2 * batch, real.cols());
  Progress progress("Training the GAN", settings.steps);
  for (int step = 0; step < settings.steps; ++step, progress.advance()) {
    for (size_t r = 0; r < batch; ++r) {
      std::copy_n(&pool[random.below(kPoolPlaces)], noise_, noise.row(r).begin());
    }
    const Matrix& fakes = generator_.forward(noise);
    draw_rows(real, rows, 0, batch, random);
    std::ranges::copy(fakes.values(), rows.row(batch).begin());
    learn_to_tell(discriminator, rows, random);
    discriminator_adam.step();
    learn_to_pass(generator_, noise, fakes, discriminator, random);
    generator_adam.step();
  }
}

Matrix Gan::generate(size_t count, Random& random) {
  Matrix noise(count, noise_);
  for (float& value : noise.values()) value = random.normal();
  return generator_.forward(noise);
}

double discriminator_accuracy(const GanSettings& settings, const Matrix& real, const Matrix& fakes,
                              const Matrix& test_real, const Matrix& test_fakes, Random& random) {
  constexpr int kSteps = 500;
  GanNetwork discriminator(real.cols(), settings.width, 1, settings.dropout, random);
  Adam adam(discriminator.parameters(), {});
  const size_t batch = settings.batch;
  Matrix rows(2 * batch, real.cols());
  for (int step = 0; step < kSteps; ++step) {
    draw_rows(real, rows, 0, batch, random);
    draw_rows(fakes, rows, batch, 2 * batch, random);
    learn_to_tell(discriminator, rows, random);
    adam.step();
  }
  const auto share_called_real = [&](const Matrix& test) {
    const auto verdicts = discriminator.forward(test).values();
    return double(std::ranges::count_if(verdicts, [](float p) { return p > 0.5; })) / test.rows();
  };
  return (share_called_real(test_real) + 1 - share_called_real(test_fakes)) / 2;
}

}  // namespace chainsift
