#include "nn/autoencoder.h"

#include "base/progress.h"
#include "nn/activation.h"
#include "nn/adam.h"

namespace chainsift {
namespace {

constexpr float kSlope = 0.01F;

}  // namespace

DenoisingAutoencoder::DenoisingAutoencoder(size_t inputs, size_t outputs, Random& random)
    : encoder_(inputs, outputs, random), decoder_(outputs, inputs, random) {}

Matrix DenoisingAutoencoder::encode(const Matrix& rows) const {
  Matrix codes;
  encoder_.forward(rows, codes);
  leaky_relu(codes.values(), kSlope);
  return codes;
}

double DenoisingAutoencoder::learn(const Matrix& noisy, const Matrix& clean) {
  codes_ = encode(noisy);
  decoder_.forward(codes_, errors_);
  const size_t size = clean.values().size();
  const float scale = 2 / static_cast<float>(size);
  float* errors = errors_.data();
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (size_t i = 0; i < size; ++i) {
    const float error = errors[i] - clean.data()[i];
    squares += error * error;
    errors[i] = error * scale;
  }
  decoder_.learn(codes_, errors_);
  decoder_.backward(errors_, d_codes_);
  leaky_relu_backward(codes_.values(), d_codes_.values(), kSlope);
  encoder_.learn(noisy, d_codes_);
  return squares / static_cast<double>(size);
}

void DenoisingAutoencoder::train(const Matrix& rows, double noise, const Schedule& schedule,
                                 Random& random) {
  // Drawing fresh normal numbers would cost more than the training, so rows take theirs from
  // random places in a pool.
  constexpr size_t kPlaces = 1 << 16;
  std::vector<float> pool(kPlaces + inputs());
  for (float& value : pool) value = static_cast<float>(noise * random.normal());

  Adam adam(parameters(), {.rate = schedule.rate});
  Matrix clean(schedule.batch, inputs());
  Matrix noisy = clean;
  Progress progress(schedule.task, schedule.steps);
  for (size_t step = 0; step < schedule.steps; ++step) {
    for (size_t r = 0; r < schedule.batch; ++r) {
      const float* row = rows.row(random.below(rows.rows())).data();
      const float* added = &pool[random.below(kPlaces)];
#pragma omp simd
      for (size_t c = 0; c < rows.cols(); ++c) {
        clean(r, c) = row[c];
        noisy(r, c) = row[c] + added[c];
      }
    }
    learn(noisy, clean);
    adam.step();
    progress.advance();
  }
}

}  // namespace chainsift
