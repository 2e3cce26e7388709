#include "learn/walker.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace chainsift {

Walker::Walker(const SparseMatrix& graph, double p, double q)
    : graph_(graph), back_(1 / p), away_(1 / q) {
  if (!graph.is_valid() || graph.rows() != graph.cols ||
      std::ranges::any_of(graph.values, [](float weight) { return weight <= 0; })) {
    fail("walks need a square matrix of positive weights");
  }
  if (std::ranges::adjacent_find(graph.values, std::not_equal_to()) == graph.values.end()) return;
  running_weights_.assign(graph.values.begin(), graph.values.end());
  for (size_t r = 0; r < graph.rows(); ++r) {
    const auto first = running_weights_.begin() + graph.starts[r];
    std::partial_sum(first, running_weights_.begin() + graph.starts[r + 1], first);
  }
}

uint32_t Walker::draw_link(uint32_t from, Random& random) const {
  const size_t first = graph_.starts[from];
  const size_t last = graph_.starts[from + 1] - 1;
  if (running_weights_.empty()) return graph_.columns[first + random.below(last - first + 1)];
  const double* running = running_weights_.data();
  const double place = random.uniform() * running[last];
  return graph_.columns[std::upper_bound(running + first, running + last, place) - running];
}

uint32_t Walker::step(uint32_t previous, uint32_t here, Random& random) const {
  if (graph_.starts[here + 1] - graph_.starts[here] == 1)
    return graph_.columns[graph_.starts[here]];
  const uint32_t* columns = graph_.columns.data();
  const auto [low, high] = std::minmax({away_, 1.0});
  while (true) {
    const uint32_t next = draw_link(here, random);
    const double bar = random.uniform() * std::max(back_, high);
    if (next == previous) {
      if (bar < back_) return next;
    } else if (bar < low) {
      return next;
    } else if (bar < high) {
      const bool near = std::binary_search(columns + graph_.starts[previous],
                                           columns + graph_.starts[previous + 1], next);
      if (bar < (near ? 1 : away_)) return next;
    }
  }
}

void Walker::walk(uint32_t start, size_t length, Random& random,
                  std::vector<uint32_t>& nodes) const {
  nodes.assign(1, start);
  while (nodes.size() < length) {
    const uint32_t here = nodes.back();
    if (graph_.starts[here] == graph_.starts[here + 1]) return;
    nodes.push_back(nodes.size() == 1 ? draw_link(here, random)
                                      : step(nodes[nodes.size() - 2], here, random));
  }
}

}  // namespace chainsift
