#include "learn/balancer.h"

#include <algorithm>
#include <cmath>

#include "learn/tables.h"
#include "support/files.h"

namespace chainsift {
namespace {

class EachBalancer : public testing::TestWithParam<std::string> {
 protected:
  static Balanced run(const Examples& examples) {
    return balance({.kind = GetParam(), .gan = {.steps = 20, .width = 16}}, examples, 1);
  }
};

INSTANTIATE_TEST_SUITE_P(, EachBalancer, testing::Values("under", "over", "smote", "gan"),
                         [](const auto& test) { return test.param; });

TEST_P(EachBalancer, EvensTheWeightsAndKeepsGivenRowsAsTheyWere) {
  for (const float normal_weight : {1.0F, 0.25F}) {  // The second makes normal the lighter class.
    Examples examples = two_clouds(90, 4, 3, 1);
    for (size_t r = 0; r < 90; ++r) examples.weights[r] = examples.abnormal[r] ? 1 : normal_weight;
    const Balanced balanced = run(examples);
    const auto classes = split_classes(balanced.examples);
    EXPECT_NEAR(classes[0].weight, classes[1].weight, 1e-3);
    for (size_t r = 0; r < balanced.examples.rows.rows(); ++r) {
      if (balanced.is_generated(r)) {
        EXPECT_EQ(balanced.examples.abnormal[r], normal_weight == 1);
        continue;
      }
      EXPECT_TRUE(
          std::ranges::equal(balanced.examples.rows.row(r), examples.rows.row(balanced.kept[r])));
      EXPECT_EQ(balanced.examples.abnormal[r], examples.abnormal[balanced.kept[r]]);
    }
    EXPECT_EQ(balanced.gan_check.has_value(), GetParam() == "gan");
  }
}

TEST_P(EachBalancer, CopesWithOneRareExample) {
  const Examples examples = two_clouds(3, 4, 3, 1);
  const Balanced balanced = run(examples);
  const auto classes = split_classes(balanced.examples);
  for (const uint32_t r : classes[1].rows) {
    EXPECT_TRUE(std::ranges::equal(balanced.examples.rows.row(r), examples.rows.row(0)));
  }
}

TEST_P(EachBalancer, IsTheSameOnAnyNumberOfThreads) {
  const Examples examples = two_clouds(1000, 4, 3, 1);
  const auto rows = [&] { return run(examples).examples.rows; };
  EXPECT_EQ(on_threads(1, rows), on_threads(2, rows));
}

TEST(Balancer, NoneChangesNothing) {
  const Examples examples = two_clouds(30, 4, 3, 1);
  const Balanced balanced = balance({}, examples, 1);
  EXPECT_EQ(balanced.examples.rows, examples.rows);
  EXPECT_EQ(balanced.generated_count(), 0);
}

TEST(Balancer, SmoteMixesOnlyNearNeighbours) {
  Examples examples{Matrix(60, 2), std::vector<uint8_t>(60), std::vector<float>(60, 1)};
  for (size_t r = 0; r < 12; ++r) {  // Two groups of six on the line y = 2x.
    examples.abnormal[r] = 1;
    examples.rows(r, 0) = r < 6 ? r : 100 + r;
    examples.rows(r, 1) = 2 * examples.rows(r, 0);
  }
  const Balanced balanced = balance({.kind = "smote"}, examples, 1);
  ASSERT_EQ(balanced.generated_count(), 36);
  for (size_t r = 60; r < 96; ++r) {
    const float x = balanced.examples.rows(r, 0);
    EXPECT_TRUE((x > 0 && x < 5) || (x > 106 && x < 111)) << x;
    EXPECT_NE(x, std::round(x));
    EXPECT_FLOAT_EQ(balanced.examples.rows(r, 1), 2 * x);
  }
}

TEST(Balancer, GanMakesTypicalValuesBesideAnOutlierAndRareCountsToo) {
  Examples examples{Matrix(400, 41), std::vector<uint8_t>(400), std::vector<float>(400, 1)};
  for (size_t r = 0; r < 40; ++r) {
    examples.abnormal[r] = 1;
    examples.rows(r, r) = 1;
    examples.rows(r, 40) = r == 0 ? 1e9 : r;
  }
  const Matrix rows = balance({.kind = "gan", .gan = {.steps = 1}}, examples, 1).examples.rows;
  ASSERT_EQ(rows.rows(), 720);
  for (size_t r = 400; r < rows.rows(); ++r) {
    EXPECT_LT(rows(r, 40), 40);
    EXPECT_GT(std::ranges::count(rows.row(r).first(40), 1), 0);
  }
}

TEST(Balancer, GanKeepsCountsWholeAndItsCheckCatchesAnUntrainedGenerator) {
  const Balanced balanced =
      balance({.kind = "gan", .gan = {.steps = 1}}, two_clouds(600, 4, 3, 1), 1);
  EXPECT_GT(balanced.gan_check, 0.85);
  for (size_t r = 600; r < balanced.examples.rows.rows(); ++r) {
    EXPECT_THAT(balanced.examples.rows(r, 3), testing::AnyOf(0, 1, 2, 3));
  }
}

}  // namespace
}  // namespace chainsift
