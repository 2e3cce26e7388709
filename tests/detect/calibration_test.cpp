#include "detect/calibration.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace chainsift {
namespace {

TEST(Calibration, RecoversAKnownCurve) {
  Random random(1);
  std::vector<float> raw;
  std::vector<uint8_t> abnormal;
  for (int i = 0; i < 20'000; ++i) {
    raw.push_back(static_cast<float>(4 * random.normal()));
    abnormal.push_back(random.chance(1 / (1 + std::exp(-(0.5 * raw.back() - 2)))));
  }
  const Calibration calibration = calibrate(raw, abnormal, 0);
  EXPECT_NEAR(calibration.slope, 0.5, 0.03);
  EXPECT_NEAR(calibration.intercept, -2, 0.1);
}

TEST(Calibration, PlacesTheThreshold) {
  const std::vector<float> raw = {1, 2, 3, 4, 5, 6, 7};
  const std::vector<uint8_t> abnormal = {0, 0, 0, 1, 0, 1, 1};
  EXPECT_EQ(calibrate(raw, abnormal, 0).threshold, 3.5);
  EXPECT_FALSE(calibrate(raw, abnormal, 0.2).flags(5));
  EXPECT_TRUE(calibrate(raw, abnormal, 0.25).flags(5));
  EXPECT_FALSE(calibrate(raw, abnormal, 0.25).flags(3));
}

TEST(Calibration, DoesNotTakeUnlistedAbnormalAccountsForFalseAlarms) {
  Random random(2);
  std::vector<float> raw;
  std::vector<uint8_t> listed;
  const auto add = [&](int count, double mean, bool is_listed) {
    for (int i = 0; i < count; ++i) raw.push_back(static_cast<float>(mean + random.normal()));
    listed.resize(raw.size(), is_listed);
  };
  add(50'000, 0, false);
  add(10'000, 4, true);
  EXPECT_NEAR(threshold_among_presumed(raw, listed, 0.01), 2.33, 0.05);
  add(3000, 4, false);
  EXPECT_NEAR(threshold_among_presumed(raw, listed, 0.01), 2.4, 0.15);
  EXPECT_GT(calibrate(raw, listed, 0.01).threshold, 4);
}

TEST(Calibration, FlagsNoOneWhenOutputsTellNothing) {
  const Calibration calibration =
      calibrate(std::vector<float>(4, 2), std::vector<uint8_t>{1, 0, 0, 0}, 0);
  EXPECT_FALSE(calibration.flags(2));
  EXPECT_NEAR(calibration.score(2), 0.25, 0.1);
}

}  // namespace
}  // namespace chainsift
