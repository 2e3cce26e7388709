#include "learn/svd.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/multiply.h"
#include "learn/folded_svd.h"
#include "learn/tables.h"
#include "support/files.h"

namespace chainsift {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// One-sided Jacobi: turn pairs of columns until all are orthogonal, and take their lengths.
std::vector<double> plain_singular_values(const Matrix& matrix) {
  std::vector<std::vector<double>> columns(matrix.cols(), std::vector<double>(matrix.rows()));
  for (size_t i = 0; i < matrix.values().size(); ++i) {
    columns[i % matrix.cols()][i / matrix.cols()] = matrix.values()[i];
  }
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  for (int sweep = 0; sweep < 12; ++sweep) {
    for (auto a = columns.begin(); a != columns.end(); ++a) {
      for (auto b = a + 1; b != columns.end(); ++b) {
        const double angle = std::atan2(2 * dot(*a, *b), dot(*a, *a) - dot(*b, *b)) / 2;
        const double cosine = std::cos(angle);
        const double sine = std::sin(angle);
        for (size_t r = 0; r < a->size(); ++r) {
          const double old = std::exchange((*a)[r], cosine * (*a)[r] + sine * (*b)[r]);
          (*b)[r] = cosine * (*b)[r] - sine * old;
        }
      }
    }
  }
  std::vector<double> values(columns.size());
  std::ranges::transform(columns, values.begin(), [&](auto& c) { return std::sqrt(dot(c, c)); });
  std::ranges::sort(values, std::greater());
  return values;
}

void expect_factors(const Matrix& matrix, size_t rank,
                    decltype(&truncated_svd) factor = truncated_svd) {
  const SparseMatrix sparse = to_sparse(matrix);
  const Svd svd = factor(sparse, rank, 1);
  std::vector<double> expected = plain_singular_values(matrix);
  expected.resize(rank);
  const Matrix features = multiply(sparse, svd.vectors);
  ASSERT_EQ(features.cols(), rank);
  const auto dot = [](const Matrix& m, size_t a, size_t b) {
    double sum = 0;
    for (size_t r = 0; r < m.rows(); ++r) sum += double{m(r, a)} * m(r, b);
    return sum;
  };
  for (size_t c = 0; c < rank; ++c) {
    const double slack = 0.005 * expected[c] + 1e-6 * expected[0];
    EXPECT_NEAR(svd.values[c], expected[c], slack) << c;
    EXPECT_NEAR(std::sqrt(dot(features, c, c)), expected[c], slack) << c;
    for (size_t other = 0; other <= c; ++other) {
      EXPECT_NEAR(dot(svd.vectors, c, other), other == c && expected[c] > slack, 1e-3) << c;
    }
  }
}

TEST(Svd, IsTheSameWithLeavesFolded) {
  Random random(1);
  Matrix graph(70, 70);
  const auto link = [&](size_t a, size_t b) { graph(a, b) = graph(b, a) = 1 + random.below(5); };
  for (size_t node = 0; node < 66; ++node) {
    if (node != 30) link(node, node < 30 ? 31 + random.below(6) : random.below(8) * 3);
  }
  link(67, 69);
  expect_factors(graph, 24, folded_svd);
}

TEST(SparseMatrix, AgreesWithDenseMatrices) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const Matrix a = count_matrix(1 + random.below(30), 1 + random.below(400), 0.3, random);
    const Matrix b = random_matrix(a.cols(), 1 + random.below(40), random);
    const SparseMatrix sparse = to_sparse(a);
    EXPECT_EQ(to_dense(sparse), a);
    Matrix flipped;
    transpose(a, flipped);
    EXPECT_EQ(transposed(sparse), to_sparse(flipped));
    const Matrix ours = multiply(sparse, b);
    const Matrix dense = multiply(a, b);
    for (size_t i = 0; i < dense.values().size(); ++i) {
      ASSERT_NEAR(ours.values()[i], dense.values()[i], 1e-3);
    }
  }
}

TEST(Svd, MatchesJacobiOnAnyShapeAndRank) {
  Random random(1);
  for (int trial = 0; trial < 25; ++trial) {
    SCOPED_TRACE(trial);
    expect_factors(count_matrix(1 + random.below(70), 1 + random.below(70), 0.08, random),
                   1 + random.below(trial % 2 == 0 ? 10 : 80));
  }
}

TEST(Svd, GivesZerosPastTheTrueRank) {
  Random random(1);
  expect_factors(multiply(count_matrix(60, 3, 0.5, random), count_matrix(3, 50, 0.5, random)), 8);
  expect_factors(Matrix(4, 3), 5);
  EXPECT_THAT(truncated_svd({}, 2, 1).values, testing::ElementsAre(0, 0));
}

TEST(Svd, FindsSmallValuesBesideAHugeOne) {
  Random random(1);
  for (const float huge : {1e3F, 1e5F, 5e6F}) {
    Matrix matrix = count_matrix(60, 60, 0.1, random);
    matrix(3, 7) = matrix(7, 3) = huge;
    expect_factors(matrix, 10);
  }
}

TEST(Svd, FindsRepeatedValuesAroundHubsOnAnyNumberOfThreads) {
  constexpr uint32_t kStars = 5;
  constexpr uint32_t kLeaves = 3600;
  SparseMatrix stars{.cols = size_t{kStars} * (kLeaves + 1)};
  for (uint32_t hub = 0; hub < stars.cols; hub += kLeaves + 1) {
    for (uint32_t leaf = 1; leaf <= kLeaves; ++leaf) stars.add(hub + leaf, 1);
    for (uint32_t leaf = 1; leaf <= kLeaves; ++leaf) {
      stars.end_row();
      stars.add(hub, 1);
    }
    stars.end_row();
  }
  const auto factors = [&] { return truncated_svd(stars, 12, 1); };
  const Svd svd = on_threads(1, factors);
  std::vector<float> expected(2 * kStars, 60);
  expected.resize(12);
  EXPECT_THAT(svd.values, Pointwise(FloatNear(0.01), expected));
  EXPECT_EQ(on_threads(2, factors).vectors, svd.vectors);
}

TEST(Svd, RefusesAMalformedMatrix) {
  EXPECT_THAT([] { truncated_svd({2, {0, 1}, {2}, {1}}, 1, 1); }, fails_with("not well formed"));
}

}  // namespace
}  // namespace chainsift
