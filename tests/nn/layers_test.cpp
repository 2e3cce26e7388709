#include "nn/activation.h"
#include "nn/adam.h"
#include "nn/dense.h"
#include "support/gradient_check.h"

namespace chainsift {
namespace {

TEST(Dense, GradientsMatchDifferences) {
  Random random(1);
  Dense layer(5, 19, random);
  Matrix x = random_matrix(7, 5, random);
  const Matrix dy = random_matrix(7, 19, random);
  const auto loss = [&] {
    Matrix y;
    layer.forward(x, y);
    return dot(y, dy);
  };
  Matrix dx;
  layer.learn(x, dy);
  layer.backward(dy, dx);
  expect_gradient(x.values(), dx.values(), loss);
  for (Parameter* p : layer.parameters()) {
    expect_gradient(p->value.values(), p->gradient.values(), loss);
  }
}

template <class Forward, class Backward, class Plain>
void check_activation(Forward forward, Backward backward, Plain plain) {
  Random random(2);
  Matrix x = random_matrix(1, 37, random);
  const Matrix dy = random_matrix(1, 37, random);
  const auto output = [&] {
    Matrix y = x;
    forward(y.values());
    return y;
  };
  const Matrix y = output();
  for (size_t i = 0; i < x.cols(); ++i) EXPECT_NEAR(y(0, i), plain(x(0, i)), 1e-6);
  Matrix dx = dy;
  backward(y.values(), dx.values());
  expect_gradient(x.values(), dx.values(), [&] { return dot(output(), dy); });
}

TEST(Activation, MatchesPlainFormulasAndDifferences) {
  check_activation(sigmoid, sigmoid_backward, [](double x) { return 1 / (1 + std::exp(-x)); });
  check_activation(elu, elu_backward, [](double x) { return x > 0 ? x : std::expm1(x); });
  check_activation([](auto x) { leaky_relu(x, 0.2F); },
                   [](auto y, auto dy) { leaky_relu_backward(y, dy, 0.2F); },
                   [](double x) { return x > 0 ? x : 0.2 * x; });
  std::vector<float> values = {-9, 0, 3e38F};
  signed_log(values);
  EXPECT_FLOAT_EQ(values[0], -std::log(10.0F));
  EXPECT_EQ(values[1], 0);
  EXPECT_TRUE(std::isfinite(values[2]));
}

TEST(Adam, FollowsThePublishedUpdate) {
  Parameter parameter(1, 1);
  Adam adam({&parameter}, {.rate = 0.1});
  double value = 0;
  double mean = 0;
  double square = 0;
  for (int step = 1; step <= 20; ++step) {
    const double gradient = 2 * (value - 3);
    parameter.gradient(0, 0) += 2 * (parameter.value(0, 0) - 3);
    adam.step();
    mean = 0.9 * mean + 0.1 * gradient;
    square = 0.999 * square + 0.001 * gradient * gradient;
    value -= 0.1 * mean / (1 - std::pow(0.9, step)) /
             (std::sqrt(square / (1 - std::pow(0.999, step))) + 1e-8);
    ASSERT_NEAR(parameter.value(0, 0), value, 1e-5);
  }
}

}  // namespace
}  // namespace chainsift
