#include "learn/gan.h"

#include "learn/tables.h"

namespace chainsift {
namespace {

class GanGradients : public testing::Test {
 protected:
  // The mean cross-entropy, where the first `real` rows count as real. It drops the same units
  // each time.
  double loss(const Matrix& rows, size_t real) {
    Random same(7);
    const Matrix& verdicts = discriminator.forward(rows, &same);
    double sum = 0;
    for (size_t r = 0; r < rows.rows(); ++r) {
      sum -= std::log(r < real ? verdicts(r, 0) : 1.0 - verdicts(r, 0));
    }
    return sum / rows.rows();
  }

  GanGradients() {
    // Larger weights carry a gradient that can be measured through all eight layers.
    for (Parameter* parameter : generator.parameters() + discriminator.parameters()) {
      for (float& value : parameter->value.values()) value *= 2.5F;
    }
    loss(Matrix(6, 3), 0);  // The first pass draws the pool of masks.
  }

  static void check(GanNetwork& network, const std::function<double()>& loss) {
    for (Parameter* parameter : network.parameters()) {
      expect_gradient(parameter->value.values(), parameter->gradient.values(), loss);
    }
  }

  Random random{1};
  Random dropping{7};
  GanNetwork generator{4, 9, 3, 0, random};
  GanNetwork discriminator{3, 9, 1, 0.3, random};
};

TEST_F(GanGradients, OfTheDiscriminatorMatchDifferences) {
  const Matrix rows = random_matrix(6, 3, random);
  learn_to_tell(discriminator, rows, dropping);
  check(discriminator, [&] { return loss(rows, 3); });
}

TEST_F(GanGradients, OfTheGeneratorMatchDifferencesAndLeaveTheDiscriminatorAlone) {
  const Matrix noise = random_matrix(6, 4, random);
  learn_to_pass(generator, noise, generator.forward(noise), discriminator, dropping);
  check(generator, [&] { return loss(generator.forward(noise), 6); });
  for (const Parameter* parameter : discriminator.parameters()) {
    EXPECT_EQ(dot(parameter->gradient, parameter->gradient), 0);
  }
}

TEST(Gan, RecoversTheModesOfAMixture) {
  constexpr float kModes[3][2] = {{0.2F, 0.2F}, {0.8F, 0.3F}, {0.4F, 0.8F}};
  Random random(1);
  Matrix real(900, 2);
  for (size_t r = 0; r < real.rows(); ++r) {
    for (size_t c = 0; c < 2; ++c) real(r, c) = kModes[r % 3][c] + 0.03 * random.normal();
  }
  Gan gan({.steps = 4000, .noise = 4, .width = 32, .rate = 0.001, .momentum = 0.5}, real, random);
  const Matrix made = gan.generate(900, random);
  size_t near_any = 0;
  for (const auto& mode : kModes) {
    size_t near = 0;
    for (size_t r = 0; r < made.rows(); ++r) {
      near += std::hypot(made(r, 0) - mode[0], made(r, 1) - mode[1]) < 0.12;
    }
    EXPECT_GT(near, 160) << "of 300, where rows spread evenly would give 41";
    near_any += near;
  }
  EXPECT_GT(near_any, 720);
}

TEST(Gan, ItsCheckTellsOnlyRowsThatDiffer) {
  Random random(1);
  const auto accuracy = [&](float shift) {
    std::array<Matrix, 4> parts;
    for (size_t part = 0; part < parts.size(); ++part) {
      parts[part] = random_matrix(400, 3, random);
      for (float& value : parts[part].values()) value += part % 2 == 1 ? shift : 0;
    }
    return discriminator_accuracy({.width = 16}, parts[0], parts[1], parts[2], parts[3], random);
  };
  EXPECT_NEAR(accuracy(0), 0.5, 0.06);
  EXPECT_GT(accuracy(3), 0.97);
}

}  // namespace
}  // namespace chainsift
