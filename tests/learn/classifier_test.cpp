#include "learn/classifier.h"

#include <cmath>

#include "learn/tables.h"
#include "support/files.h"

namespace chainsift {
namespace {

double accuracy(const Classifier& classifier, const Examples& examples) {
  const std::vector<float> log_odds = classifier.log_odds(examples.rows);
  double right = 0;
  for (size_t r = 0; r < log_odds.size(); ++r) right += (log_odds[r] > 0) == examples.abnormal[r];
  return right / log_odds.size();
}

std::string saved(const Classifier& classifier) {
  Writer writer;
  classifier.save(writer);
  return writer.bytes();
}

class EachClassifier : public testing::TestWithParam<std::string> {
 protected:
  static std::unique_ptr<Classifier> fit(const Examples& examples, int trees = 0) {
    return fit_classifier({.kind = GetParam(), .trees = trees, .svm_gamma = 0.05}, examples, 1);
  }
};

INSTANTIATE_TEST_SUITE_P(, EachClassifier,
                         testing::ValuesIn(ClassifierSettings().options()[0].choices),
                         [](const auto& test) { return test.param; });

TEST_P(EachClassifier, LearnsFromManyExamplesAndFromFew) {
  const Examples unseen = two_clouds(500, 5, 4, 2);
  EXPECT_GT(accuracy(*fit(two_clouds(400, 5, 4, 1)), unseen), 0.94);
  EXPECT_GT(accuracy(*fit(two_clouds(30, 5, 4, 1)), unseen), 0.85);
}

TEST_P(EachClassifier, ScoresARowAloneAsInABatchAndAfterLoading) {
  const auto classifier = fit(two_clouds(300, 6, 1, 1), 20);
  const Matrix rows = two_clouds(1100, 6, 1, 2).rows;
  const std::vector<float> batch = classifier->log_odds(rows);
  for (uint32_t r = 0; r < rows.rows(); r += 37) {
    EXPECT_EQ(classifier->log_odds(take_rows(rows, {&r, 1}))[0], batch[r]);
  }
  const std::string bytes = saved(*classifier);
  Reader reader(bytes);
  EXPECT_EQ(load_classifier(reader)->log_odds(rows), batch);
  EXPECT_TRUE(reader.at_end());
  EXPECT_THAT(classifier->log_odds(Matrix(0, 6)), testing::IsEmpty());
  EXPECT_THAT([&] { classifier->log_odds(Matrix(1, 5)); }, fails_with("takes 6 features"));
}

TEST_P(EachClassifier, IsTheSameOnAnyNumberOfThreads) {
  const Examples examples = two_clouds(1100, 200, 2, 1);
  const auto train = [&] { return saved(*fit(examples, 2)); };
  EXPECT_TRUE(on_threads(1, train) == on_threads(2, train));
}

TEST_P(EachClassifier, FollowsTheWeightsWhenFeaturesSayNothing) {
  Examples examples{Matrix(6, 2), {0, 1, 0, 1, 0, 1}, {1, 5, 1, 5, 1, 5}};
  EXPECT_GT(fit(examples)->log_odds(Matrix(1, 2))[0], 0);
  examples.weights = {5, 1, 5, 1, 5, 1};
  EXPECT_LT(fit(examples)->log_odds(Matrix(1, 2))[0], 0);
}

TEST_P(EachClassifier, RefusesDamagedBytesOrStaysFinite) {
  const Examples examples = two_clouds(12, 3, 2, 1);
  const std::string bytes = saved(*fit(examples, 2));
  for (size_t at = 0; at < bytes.size(); ++at) {
    Reader cut(std::string_view(bytes).substr(0, at));
    EXPECT_THAT([&] { load_classifier(cut); }, fails_with("damaged"));
    for (const char byte : {'\x01', '\x7f', '\xff'}) {
      std::string damaged = bytes;
      damaged[at] = byte;
      Reader reader(damaged);
      try {
        for (const float value : load_classifier(reader)->log_odds(examples.rows)) {
          ASSERT_TRUE(std::isfinite(value)) << at;
        }
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::ContainsRegex("damaged|features"));
      }
    }
  }
}

TEST(Classifier, RefusesExamplesThatCannotTeach) {
  const auto fit = [](const Examples& examples) {
    return [=] { fit_classifier({}, examples, 1); };
  };
  EXPECT_THAT(fit({Matrix(2, 1), {1, 1}, {1, 1}}), fails_with("both classes"));
  EXPECT_THAT(fit({Matrix(2, 0), {0, 1}, {1, 1}}), fails_with("no features"));
  EXPECT_THAT(fit({Matrix(2, 1), {0, 1}, {1}}), fails_with("one weight"));
  EXPECT_THAT(fit({Matrix(2, 1), {0, 1}, {1, 0}}), fails_with("positive"));
  Examples examples = two_clouds(9, 3, 1, 1);
  examples.rows(4, 1) = NAN;
  EXPECT_THAT(fit(examples), fails_with("finite"));
}

}  // namespace
}  // namespace chainsift
