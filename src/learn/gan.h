#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/matrix.h"
#include "base/options.h"
#include "base/random.h"
#include "nn/dense.h"

namespace chainsift {

struct GanSettings {
  int steps = 1500;
  int noise = 64;
  int width = 64;
  int batch = 20;
  double rate = 0.0001;
  double momentum = 0.99;
  double dropout = 0.3;

  Options options();
};

// Either side of the GAN: four linear layers with LeakyReLU between them and a sigmoid at the end.
class GanNetwork {
 public:
  GanNetwork(size_t inputs, size_t width, size_t outputs, double dropout, Random& random);

  Parameters parameters();
  // Units are dropped when there is a `random` to choose them.
  const Matrix& forward(const Matrix& x, Random* random = nullptr);
  // Each takes the gradient just before the last forward pass's sigmoid, and uses it up.
  void learn(const Matrix& x, Matrix& gradient);
  void input_gradient(Matrix& gradient);

 private:
  static constexpr size_t kLayers = 4;

  void step_back(size_t layer, Matrix& gradient);

  std::array<Dense, kLayers> layers_;
  std::array<Matrix, kLayers> outputs_;
  double dropout_;
  std::vector<float> mask_pool_;  // A mask is a window at a random place, far cheaper than drawing.
  std::array<const float*, kLayers> masks_{};
  Matrix spare_;
};

// Both add to their network's gradients those of the mean cross-entropy: the discriminator's over
// `rows`, of which the first half are real, and the generator's for passing as real, given
// `fakes` from its last forward pass on `noise`.
void learn_to_tell(GanNetwork& discriminator, const Matrix& rows, Random& random);
void learn_to_pass(GanNetwork& generator, const Matrix& noise, const Matrix& fakes,
                   GanNetwork& discriminator, Random& random);

// A generator trained on rows whose values lie in 0..1.
class Gan {
 public:
  Gan(const GanSettings& settings, const Matrix& real, Random& random);

  Matrix generate(size_t count, Random& random);

 private:
  size_t noise_;
  GanNetwork generator_;
};

// The share of test rows, half of each kind, that a discriminator new to the job tells rightly.
double discriminator_accuracy(const GanSettings& settings, const Matrix& real, const Matrix& fakes,
                              const Matrix& test_real, const Matrix& test_fakes, Random& random);

}  // namespace chainsift
