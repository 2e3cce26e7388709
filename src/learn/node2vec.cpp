#include "learn/node2vec.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "learn/skip_gram.h"
#include "learn/walker.h"

namespace chainsift {
namespace {

// word2vec's usual settings.
constexpr double kFirstRate = 0.025;
constexpr double kLastRate = 0.0001;
constexpr double kCommonShare = 1e-3;  // Nodes visited more than this are often skipped.
constexpr double kNegativePower = 0.75;

constexpr size_t kWalksInPiece = 128;
constexpr size_t kPiecesInBatch = 64;

// Turns walks into lessons. How often a node is visited is judged from one walk from each node.
class Teacher {
 public:
  Teacher(const SparseMatrix& graph, const Node2VecSettings& settings, uint64_t seed)
      : settings_(settings), seed_(seed), walker_(graph, settings.p, settings.q) {
    Random random(seed);
    std::vector<double> visits(graph.rows());
    std::vector<uint32_t> walk;
    for (uint32_t node = 0; node < graph.rows(); ++node) {
      if (graph.starts[node] == graph.starts[node + 1]) continue;
      starts_.push_back(node);
      walker_.walk(node, settings.walk_length, random, walk);
      for (const uint32_t visited : walk) ++visits[visited];
    }
    random.shuffle(starts_);
    const double common = kCommonShare * std::accumulate(visits.begin(), visits.end(), 0.0);
    double total = 0;
    for (double& count : visits) {
      keep_.push_back(count > 0 ? std::sqrt(common / count) + common / count : 1);
      total += count = std::pow(count, kNegativePower);
    }
    const double entries_for_each = 8 * starts_.size() / total;
    for (uint32_t node = 0; node < visits.size() && total > 0; ++node) {
      const auto entries = static_cast<size_t>(visits[node] * entries_for_each + random.uniform());
      negatives_.insert(negatives_.end(), entries, node);
    }
  }

  size_t pieces() const { return piece_count(starts_.size() * settings_.walks, kWalksInPiece); }

  Lessons prepare(size_t piece) const {
    Lessons lessons;
    Random random(seed_, piece + 1);
    std::vector<uint32_t> walk;
    const size_t last = std::min((piece + 1) * kWalksInPiece, starts_.size() * settings_.walks);
    for (size_t w = piece * kWalksInPiece; w < last; ++w) {
      walker_.walk(starts_[w % starts_.size()], settings_.walk_length, random, walk);
      const size_t first = lessons.nodes.size();
      for (const uint32_t node : walk) {
        if (random.chance(keep_[node])) lessons.nodes.push_back(node);
      }
      for (size_t place = first; place < lessons.nodes.size(); ++place) {
        const size_t reach = 1 + random.below(settings_.window);
        lessons.windows.emplace_back(place - std::min(reach, place - first),
                                     std::min(place + reach + 1, lessons.nodes.size()));
      }
    }
    lessons.negatives.resize(lessons.nodes.size() * settings_.negatives);
    for (uint32_t& node : lessons.negatives) node = negatives_[random.below(negatives_.size())];
    return lessons;
  }

 private:
  Node2VecSettings settings_;
  uint64_t seed_;
  Walker walker_;
  std::vector<uint32_t> starts_;
  std::vector<float> keep_;
  std::vector<uint32_t> negatives_;  // Each node as often as it should be drawn.
};

}  // namespace

Options Node2VecSettings::options() {
  return {
      {"node2vec-size", &size, "Numbers in a Node2Vec embedding", 1, 1024},
      {"node2vec-walks", &walks, "Walks from each account", 1, 1000},
      {"node2vec-length", &walk_length, "Accounts in a walk", 2, 1000},
      {"node2vec-window", &window, "How far along a walk accounts count as near", 1, 20},
      {"node2vec-negatives", &negatives, "Random accounts set against each near one", 1, 50},
      {"node2vec-p", &p, "A walk's reluctance to step straight back", 0.05, 20},
      {"node2vec-q", &q, "A walk's reluctance to move further away", 0.05, 20},
  };
}

Matrix node2vec(const SparseMatrix& graph, const Node2VecSettings& settings, uint64_t seed) {
  const Teacher teacher(graph, settings, seed);
  const size_t size = settings.size;
  Matrix embeddings(graph.rows(), kSkipGramLanes * piece_count(size, kSkipGramLanes));
  Matrix targets = embeddings;
  Random random(mix(seed));
  for (size_t r = 0; r < graph.rows(); ++r) {
    for (float& value : embeddings.row(r).first(size)) value = random.uniform(-1, 1) / size;
  }

  // One thread learns, which keeps the result exact, while the others walk for the next batch.
  const size_t pieces = teacher.pieces();
  std::vector<Lessons> ready;
  Progress progress("Learning Node2Vec", pieces);
  for (size_t learnt = 0; learnt < pieces;) {
    const size_t first = learnt + ready.size();
    std::vector<Lessons> next(std::min(kPiecesInBatch, pieces - first));
    parallel_for(next.size() + 1, 1, [&](size_t task, size_t) {
      if (task > 0) {
        next[task - 1] = teacher.prepare(first + task - 1);
        return;
      }
      for (const Lessons& lessons : ready) {
        const double rate = std::lerp(kFirstRate, kLastRate, double(learnt++) / pieces);
        learn_lessons(lessons, rate, embeddings, targets);
      }
    });
    progress.advance(ready.size());
    ready = std::move(next);
  }

  Matrix result(graph.rows(), size);
  for (size_t r = 0; r < graph.rows(); ++r) {
    if (graph.starts[r] == graph.starts[r + 1]) continue;
    std::ranges::copy(embeddings.row(r).first(size), result.row(r).begin());
  }
  return result;
}

}  // namespace chainsift
