#pragma once

#include <cstdint>
#include <span>

#include "nn/parameter.h"

namespace chainsift {

// Multi-head graph attention that pools each bag of rows into one row (HNND's equations 7 and 8):
//   a_i = softmax_i relu(beta . [W q, W h_i]),   output = the mean over heads of elu(sum a_i W h_i)
// W is linear, so it is applied once a bag rather than once a row.
class Attention {
 public:
  enum class Query : uint8_t { kMeanOfBag, kFirstOfBag };

  struct Shape {
    size_t inputs;
    size_t outputs;
    size_t heads;
    Query query = Query::kMeanOfBag;
    float slope = 0;  // Of the ReLU, below zero.
  };

  Attention(const Shape& shape, Random& random);

  Parameters parameters() { return {&weight_, &beta_}; }

  // Bag b is rows starts[b] to starts[b + 1] of `items`. An empty bag gives zeros.
  const Matrix& forward(const Matrix& items, std::span<const uint32_t> starts);
  // Returns the gradient of the items.
  const Matrix& backward(const Matrix& items, std::span<const uint32_t> starts,
                         const Matrix& d_output);

 private:
  const float* head_weight(size_t head) const { return weight_.value.row(head * inputs_).data(); }
  // The rows whose mean is a bag's query.
  std::pair<size_t, size_t> query_rows(std::span<const uint32_t> starts, size_t bag) const;
  void score(const Matrix& items, std::span<const uint32_t> starts);
  void softmax(std::span<const uint32_t> starts);
  void heads_backward(const Matrix& d_output);
  void scores_backward(const Matrix& items, std::span<const uint32_t> starts);

  size_t inputs_, outputs_, heads_;
  Query query_;
  float slope_;
  Parameter weight_;  // inputs x outputs for each head, one below the other.
  Parameter beta_;    // A row for each head: the query's half, then the item's.

  Matrix query_direction_, item_direction_;  // W beta: inputs x heads.
  Matrix queries_, scores_, shares_, pooled_, head_outputs_, output_;
  Matrix d_pooled_, d_scores_, d_items_;
};

}  // namespace chainsift
