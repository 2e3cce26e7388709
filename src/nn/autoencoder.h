#pragma once

#include "nn/dense.h"
#include "nn/training.h"

namespace chainsift {

// One layer of HNND's stacked denoising autoencoder (equations 11 and 12).
class DenoisingAutoencoder {
 public:
  DenoisingAutoencoder(size_t inputs, size_t outputs, Random& random);

  size_t inputs() const { return encoder_.inputs(); }
  size_t outputs() const { return encoder_.outputs(); }
  Parameters parameters() { return encoder_.parameters() + decoder_.parameters(); }

  Matrix encode(const Matrix& rows) const;
  // The mean squared error of rebuilding `clean` from `noisy`. Adds its gradient to the weights'.
  double learn(const Matrix& noisy, const Matrix& clean);
  // `noise` is the deviation of the Gaussian noise.
  void train(const Matrix& rows, double noise, const Schedule& schedule, Random& random);

 private:
  Dense encoder_;
  Dense decoder_;
  Matrix codes_, errors_, d_codes_;
};

}  // namespace chainsift
