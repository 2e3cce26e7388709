#include "nn/attention.h"

#include <algorithm>

#include "base/multiply.h"
#include "nn/activation.h"

namespace chainsift {
namespace {

// One head's columns of a matrix that has `width` columns for each head.
Factor head_columns(const Matrix& matrix, size_t head, size_t width) {
  return {matrix.data() + head * width, matrix.rows(), width, matrix.cols(), 1};
}

Matrix transposed(const Matrix& matrix) {
  Matrix result;
  transpose(matrix, result);
  return result;
}

}  // namespace

Attention::Attention(const Shape& shape, Random& random)
    : inputs_(shape.inputs),
      outputs_(shape.outputs),
      heads_(shape.heads),
      query_(shape.query),
      slope_(shape.slope),
      weight_(heads_ * inputs_, outputs_, std::max<size_t>(inputs_ / 3, 1), random),
      beta_(heads_, 2 * outputs_, outputs_, random) {}

std::pair<size_t, size_t> Attention::query_rows(std::span<const uint32_t> starts,
                                                size_t bag) const {
  return {starts[bag], query_ == Query::kMeanOfBag ? starts[bag + 1]
                                                   : std::min(starts[bag] + 1, starts[bag + 1])};
}

void Attention::score(const Matrix& items, std::span<const uint32_t> starts) {
  query_direction_.reset(inputs_, heads_);
  item_direction_.reset(inputs_, heads_);
  for (size_t k = 0; k < heads_; ++k) {
    for (size_t i = 0; i < inputs_; ++i) {
      for (size_t j = 0; j < outputs_; ++j) {
        query_direction_(i, k) += weight_.value(k * inputs_ + i, j) * beta_.value(k, j);
        item_direction_(i, k) += weight_.value(k * inputs_ + i, j) * beta_.value(k, outputs_ + j);
      }
    }
  }
  const size_t bags = starts.size() - 1;
  queries_.reset(bags, inputs_);
  for (size_t b = 0; b < bags; ++b) {
    const auto [begin, end] = query_rows(starts, b);
    const float share = 1.0F / static_cast<float>(std::max<size_t>(end - begin, 1));
    multiply_add({&share, 1, end - begin, 0, 0}, items.row(begin).data(), inputs_,
                 queries_.row(b).data());
  }
  Matrix query_scores(bags, heads_);
  multiply_add(factor(queries_), query_direction_.data(), heads_, query_scores.data());
  scores_.resize(items.rows(), heads_);
  for (size_t b = 0; b < bags; ++b) {
    for (size_t i = starts[b]; i < starts[b + 1]; ++i) {
      for (size_t k = 0; k < heads_; ++k) scores_(i, k) = query_scores(b, k);
    }
  }
  multiply_add(factor(items), item_direction_.data(), heads_, scores_.data());
  leaky_relu(scores_.values(), slope_);
}

void Attention::softmax(std::span<const uint32_t> starts) {
  shares_.resize(scores_.rows(), heads_);
  for (size_t b = 0; b + 1 < starts.size(); ++b) {
    for (size_t k = 0; k < heads_; ++k) {
      float top = -INFINITY;
      for (size_t i = starts[b]; i < starts[b + 1]; ++i) top = std::max(top, scores_(i, k));
      for (size_t i = starts[b]; i < starts[b + 1]; ++i) shares_(i, k) = scores_(i, k) - top;
    }
  }
  exponential(shares_.values());
  for (size_t b = 0; b + 1 < starts.size(); ++b) {
    for (size_t k = 0; k < heads_; ++k) {
      double sum = 0;
      for (size_t i = starts[b]; i < starts[b + 1]; ++i) sum += shares_(i, k);
      const float scale = sum > 0 ? static_cast<float>(1 / sum) : 0;
      for (size_t i = starts[b]; i < starts[b + 1]; ++i) shares_(i, k) *= scale;
    }
  }
}

const Matrix& Attention::forward(const Matrix& items, std::span<const uint32_t> starts) {
  score(items, starts);
  softmax(starts);
  const size_t bags = starts.size() - 1;
  pooled_.reset(bags, heads_ * inputs_);
  for (size_t b = 0; b < bags; ++b) {
    multiply_add(factor(shares_, starts[b], starts[b + 1]).transposed(),
                 items.row(starts[b]).data(), inputs_, pooled_.row(b).data());
  }
  head_outputs_.reset(heads_, bags * outputs_);
  for (size_t k = 0; k < heads_; ++k) {
    multiply_add(head_columns(pooled_, k, inputs_), head_weight(k), outputs_,
                 head_outputs_.row(k).data());
  }
  elu(head_outputs_.values());
  output_.reset(bags, outputs_);
  const float share = 1.0F / static_cast<float>(heads_);
  multiply_add({&share, 1, heads_, 0, 0}, head_outputs_.data(), bags * outputs_, output_.data());
  return output_;
}

void Attention::heads_backward(const Matrix& d_output) {
  d_pooled_.reset(d_output.rows(), heads_ * inputs_);
  for (size_t k = 0; k < heads_; ++k) {
    Matrix d_head = d_output;
    for (float& value : d_head.values()) value /= static_cast<float>(heads_);
    elu_backward(head_outputs_.row(k), d_head.values());
    multiply_add(head_columns(pooled_, k, inputs_).transposed(), d_head.data(), outputs_,
                 weight_.gradient.row(k * inputs_).data());
    for (size_t b = 0; b < d_head.rows(); ++b) {
      for (size_t i = k * inputs_; i < (k + 1) * inputs_; ++i) {
        float sum = 0;
        for (size_t j = 0; j < outputs_; ++j) sum += weight_.value(i, j) * d_head(b, j);
        d_pooled_(b, i) = sum;
      }
    }
  }
}

void Attention::scores_backward(const Matrix& items, std::span<const uint32_t> starts) {
  leaky_relu_backward(scores_.values(), d_scores_.values(), slope_);
  multiply_add(factor(d_scores_), transposed(item_direction_).data(), inputs_, d_items_.data());
  Matrix d_query_scores(queries_.rows(), heads_);
  const Matrix query_rows_by_head = transposed(query_direction_);
  Matrix d_query(1, inputs_);
  const float one = 1;
  for (size_t b = 0; b < queries_.rows(); ++b) {
    multiply_add({&one, 1, starts[b + 1] - starts[b], 0, 0}, d_scores_.row(starts[b]).data(),
                 heads_, d_query_scores.row(b).data());
    d_query.reset(1, inputs_);
    multiply_add(factor(d_query_scores, b, b + 1), query_rows_by_head.data(), inputs_,
                 d_query.data());
    const auto [begin, end] = query_rows(starts, b);
    const float share = 1.0F / static_cast<float>(std::max<size_t>(end - begin, 1));
    multiply_add({&share, end - begin, 1, 0, 0}, d_query.data(), inputs_,
                 d_items_.row(begin).data());
  }
  Matrix d_query_direction(heads_, inputs_);
  Matrix d_item_direction(heads_, inputs_);
  multiply_add(factor(d_query_scores).transposed(), queries_.data(), inputs_,
               d_query_direction.data());
  multiply_add(factor(d_scores_).transposed(), items.data(), inputs_, d_item_direction.data());
  for (size_t k = 0; k < heads_; ++k) {
    for (size_t i = 0; i < inputs_; ++i) {
      for (size_t j = 0; j < outputs_; ++j) {
        const float weight = weight_.value(k * inputs_ + i, j);
        weight_.gradient(k * inputs_ + i, j) +=
            d_query_direction(k, i) * beta_.value(k, j) +
            d_item_direction(k, i) * beta_.value(k, outputs_ + j);
        beta_.gradient(k, j) += d_query_direction(k, i) * weight;
        beta_.gradient(k, outputs_ + j) += d_item_direction(k, i) * weight;
      }
    }
  }
}

const Matrix& Attention::backward(const Matrix& items, std::span<const uint32_t> starts,
                                  const Matrix& d_output) {
  heads_backward(d_output);
  d_items_.reset(items.rows(), inputs_);
  d_scores_.reset(items.rows(), heads_);
  Matrix by_input(inputs_, heads_);
  for (size_t b = 0; b < d_output.rows(); ++b) {
    const size_t begin = starts[b];
    const size_t end = starts[b + 1];
    multiply_add(factor(shares_, begin, end), d_pooled_.row(b).data(), inputs_,
                 d_items_.row(begin).data());
    for (size_t k = 0; k < heads_; ++k) {
      for (size_t i = 0; i < inputs_; ++i) by_input(i, k) = d_pooled_(b, k * inputs_ + i);
    }
    multiply_add(factor(items, begin, end), by_input.data(), heads_, d_scores_.row(begin).data());
    for (size_t k = 0; k < heads_; ++k) {
      float expected = 0;
      for (size_t i = 0; i < inputs_; ++i) expected += by_input(i, k) * pooled_(b, k * inputs_ + i);
      for (size_t i = begin; i < end; ++i) {
        d_scores_(i, k) = shares_(i, k) * (d_scores_(i, k) - expected);
      }
    }
  }
  scores_backward(items, starts);
  return d_items_;
}

}  // namespace chainsift
