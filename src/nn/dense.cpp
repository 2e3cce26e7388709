#include "nn/dense.h"

#include <algorithm>

#include "base/multiply.h"

namespace chainsift {

Dense::Dense(size_t inputs, size_t outputs, Random& random)
    : weight_(inputs, outputs, inputs, random), bias_(1, outputs, inputs, random) {}

void Dense::forward(const Matrix& x, Matrix& y) const {
  y.resize(x.rows(), outputs());
  for (size_t r = 0; r < x.rows(); ++r) std::ranges::copy(bias_.value.values(), y.row(r).begin());
  multiply_add(factor(x), weight_.value.data(), outputs(), y.data());
}

void Dense::learn(const Matrix& x, const Matrix& dy) {
  multiply_add(factor(x).transposed(), dy.data(), outputs(), weight_.gradient.data());
  const float one = 1;
  multiply_add({&one, 1, dy.rows(), 0, 0}, dy.data(), outputs(), bias_.gradient.data());
}

void Dense::backward(const Matrix& dy, Matrix& dx) {
  transpose(weight_.value, transposed_);
  dx.reset(dy.rows(), inputs());
  multiply_add(factor(dy), transposed_.data(), inputs(), dx.data());
}

}  // namespace chainsift
