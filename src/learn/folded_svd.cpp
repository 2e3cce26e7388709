#include "learn/folded_svd.h"

#include <cmath>

#include "base/parallel.h"

namespace chainsift {

Svd folded_svd(const SparseMatrix& graph, size_t rank, uint64_t seed) {
  const size_t nodes = graph.rows();
  const auto is_leaf = [&](size_t node) {
    return graph.starts[node + 1] - graph.starts[node] == 1;
  };
  const auto stem = [&](size_t leaf) { return graph.columns[graph.starts[leaf]]; };
  const auto weight = [&](size_t leaf) -> double { return graph.values[graph.starts[leaf]]; };

  // The first leaf of each stem stands for all, with the length of their weights as its own.
  std::vector<double> squares(nodes);
  std::vector<uint32_t> first_leaf(nodes);
  std::vector<uint32_t> place(nodes);
  SparseMatrix folded;
  for (size_t node = 0; node < nodes; ++node) {
    if (is_leaf(node) && squares[stem(node)] == 0) first_leaf[stem(node)] = node;
    const bool stays = !is_leaf(node) || first_leaf[stem(node)] == node;
    place[node] = stays ? folded.cols++ : place[first_leaf[stem(node)]];
    if (is_leaf(node)) squares[stem(node)] += weight(node) * weight(node);
  }
  for (size_t node = 0; node < nodes; ++node) {
    if (is_leaf(node) && first_leaf[stem(node)] != node) continue;
    for (size_t i = graph.starts[node]; i < graph.starts[node + 1]; ++i) {
      const uint32_t other = graph.columns[i];
      if (is_leaf(other) && first_leaf[node] != other) continue;
      const bool to_leaf = is_leaf(node) || is_leaf(other);
      folded.add(place[other],
                 to_leaf ? static_cast<float>(std::sqrt(squares[is_leaf(node) ? other : node]))
                         : graph.values[i]);
    }
    folded.end_row();
  }

  Svd svd = truncated_svd(folded, rank, seed);
  svd.vectors = take_rows(svd.vectors, place);
  parallel_for(nodes, 1 << 14, [&](size_t begin, size_t end) {
    for (size_t node = begin; node < end; ++node) {
      if (!is_leaf(node)) continue;
      const auto share = static_cast<float>(weight(node) / std::sqrt(squares[stem(node)]));
      for (float& value : svd.vectors.row(node)) value *= share;
    }
  });
  return svd;
}

}  // namespace chainsift
