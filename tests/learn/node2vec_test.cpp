#include "learn/node2vec.h"

#include <numeric>

#include "learn/skip_gram.h"
#include "learn/tables.h"
#include "learn/walker.h"
#include "support/files.h"

namespace chainsift {
namespace {

// Two groups of 40 with a few links between them, then a node without links.
SparseMatrix two_groups() {
  Random random(1);
  Matrix links(81, 81);
  for (size_t a = 0; a < 80; ++a) {
    for (size_t b = 0; b < a; ++b) {
      links(a, b) = links(b, a) = random.chance(a / 40 == b / 40 ? 0.25 : 0.004);
    }
  }
  return to_sparse(links);
}

TEST(Walker, StepsWithTheChancesOfGroverAndLeskovec) {
  // From 0 through 1: back to 0, on to 2 (which 0 is linked to), or away to 3.
  for (const float heavy : {1.0F, 3.0F}) {
    Matrix links(4, 4);
    links(0, 1) = links(1, 0) = links(0, 2) = links(2, 0) = links(1, 3) = links(3, 1) = 1;
    links(1, 2) = links(2, 1) = heavy;
    const SparseMatrix graph = to_sparse(links);
    for (const auto& [p, q] : {std::pair{0.25, 0.4}, {4.0, 2.0}, {1.0, 0.1}}) {
      const Walker walker(graph, p, q);
      Random random(1);
      std::vector<uint32_t> walk;
      std::array<double, 4> counts{};
      for (int i = 0; i < 30'000; ++i) {
        walker.walk(0, 3, random, walk);
        counts[walk[2]] += walk[1] == 1;
      }
      const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
      const std::array<double, 4> weights = {1 / p, 0, heavy, 1 / q};
      for (size_t node = 0; node < 4; ++node) {
        EXPECT_NEAR(counts[node] / total, weights[node] / (1 / p + heavy + 1 / q), 0.015);
      }
    }
  }
}

TEST(SkipGram, MatchesItsPlainTwin) {
  constexpr float kRate = 0.1F;
  const Lessons lessons{{0, 1, 2, 3}, {{0, 2}, {0, 4}, {1, 4}, {1, 4}}, {4, 5, 5, 0, 3, 4, 1, 2}};
  for (const size_t width : {kSkipGramLanes, 3 * kSkipGramLanes}) {
    Random random(1);
    Matrix embeddings = random_matrix(6, width, random);
    Matrix targets = random_matrix(6, width, random);
    Matrix plain_embeddings = embeddings;
    Matrix plain_targets = targets;
    learn_lessons(lessons, kRate, embeddings, targets);
    for (uint32_t place = 0; place < 4; ++place) {
      const Matrix inputs = plain_embeddings;
      const Matrix outputs = plain_targets;
      for (uint32_t near = lessons.windows[place].begin; near < lessons.windows[place].end;
           ++near) {
        if (near == place) continue;
        for (const uint32_t target :
             {place, lessons.negatives[2 * place], lessons.negatives[2 * place + 1]}) {
          const double product =
              dot(take_rows(inputs, {&near, 1}), take_rows(outputs, {&target, 1}));
          const double step = kRate * ((target == place) - 1 / (1 + std::exp(-product)));
          for (size_t c = 0; c < width; ++c) {
            plain_embeddings(near, c) += step * outputs(target, c);
            plain_targets(target, c) += step * inputs(near, c);
          }
        }
      }
    }
    const auto close = testing::FloatNear(1e-4);
    EXPECT_THAT(embeddings.values(), testing::Pointwise(close, plain_embeddings.values()));
    EXPECT_THAT(targets.values(), testing::Pointwise(close, plain_targets.values()));
  }
}

TEST(Node2Vec, PutsEachNodeNearestToOneOfItsOwnGroup) {
  for (const int size : {8, 11}) {
    const Matrix embeddings = node2vec(two_groups(), {.size = size, .walks = 40}, 1);
    ASSERT_EQ(embeddings.cols(), size);
    for (size_t a = 0; a < 80; ++a) {
      std::vector<double> distances(80);
      for (size_t b = 0; b < 80; ++b) {
        for (int c = 0; c < size; ++c)
          distances[b] += std::pow(embeddings(a, c) - embeddings(b, c), 2);
      }
      distances[a] = INFINITY;
      EXPECT_EQ((std::ranges::min_element(distances) - distances.begin()) / 40, a / 40);
    }
    EXPECT_THAT(embeddings.row(80), testing::Each(0));
  }
}

TEST(Node2Vec, IsTheSameOnAnyNumberOfThreads) {
  const auto embed = [] { return node2vec(two_groups(), {.walks = 220, .walk_length = 4}, 1); };
  EXPECT_EQ(on_threads(1, embed), on_threads(2, embed));
}

TEST(Node2Vec, CopesWithNoLinksAndRefusesWhatIsNoGraph) {
  EXPECT_EQ(node2vec(to_sparse(Matrix(3, 3)), {}, 1), Matrix(3, 8));
  EXPECT_THAT([] { node2vec(to_sparse(Matrix(3, 2)), {}, 1); }, fails_with("square matrix"));
}

}  // namespace
}  // namespace chainsift
