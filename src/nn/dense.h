#pragma once

#include "nn/parameter.h"

namespace chainsift {

// y = x W + b, a row an example, on one thread.
class Dense {
 public:
  Dense() = default;
  Dense(size_t inputs, size_t outputs, Random& random);

  size_t inputs() const { return weight_.value.rows(); }
  size_t outputs() const { return weight_.value.cols(); }
  Parameters parameters() { return {&weight_, &bias_}; }

  void forward(const Matrix& x, Matrix& y) const;
  // Adds to the weights' gradients.
  void learn(const Matrix& x, const Matrix& dy);
  // The gradient of the input.
  void backward(const Matrix& dy, Matrix& dx);

 private:
  Parameter weight_;
  Parameter bias_;
  Matrix transposed_;
};

}  // namespace chainsift
