#include "learn/svd.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.h"
#include "base/multiply.h"
#include "base/parallel.h"
#include "base/random.h"

namespace chainsift {
namespace {

constexpr size_t kPiece = 8192;
constexpr size_t kRun = 64;  // Rows that stay in cache while they are multiplied.
constexpr int kMostProducts = 200;
// Chebyshev's products converge several times as fast, but leave rough what remains of the random
// start. That rest is all that tells apart rows far from the leading vectors, so plain products
// first smooth it over each row's surroundings.
constexpr int kPlainProducts = 12;
// Iteration ends when no wanted value grows by more than this share of itself in a product.
// Chebyshev's leave less undone for the same growth, and may end on more.
constexpr double kSettled = 5e-4;
// Beside the largest value, anything smaller than this is rounding.
constexpr double kNegligible = 3e-7;

using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix random_start(size_t rows, size_t width, uint64_t seed) {
  Matrix start(rows, width);
  parallel_for(rows, kPiece, [&](size_t begin, size_t end) {
    Random random(seed, begin);
    for (size_t r = begin; r < end; ++r) {
      for (float& value : start.row(r)) value = random.uniform(-1, 1);
    }
  });
  return start;
}

Eigen::MatrixXd gram(const Matrix& block) {
  const size_t width = block.cols();
  const size_t piece = std::max(kPiece, block.rows() / 64);
  std::vector<Eigen::MatrixXd> parts(piece_count(block.rows(), piece),
                                     Eigen::MatrixXd::Zero(width, width));
  parallel_for(block.rows(), piece, [&](size_t begin, size_t end) {
    Eigen::MatrixXf sum = Eigen::MatrixXf::Zero(width, width);
    for (size_t r = begin, runs = 1; r < end; r += kRun, ++runs) {
      const Factor run = factor(block, r, std::min(end, r + kRun));
      multiply_add(run.transposed(), run.data, width, sum.data());
      if (runs % 8 != 0 && r + kRun < end) continue;
      parts[begin / piece] += sum.cast<double>();  // Before single precision drifts.
      sum.setZero();
    }
  });
  for (size_t i = 1; i < parts.size(); ++i) parts[0] += parts[i];
  return parts[0];
}

void turn_columns(Matrix& block, const Eigen::MatrixXd& turn) {
  const FloatRows rounded = turn.cast<float>();
  parallel_for(block.rows(), kPiece, [&](size_t begin, size_t end) {
    Matrix turned;
    for (size_t r = begin; r < end; r += kRun) {
      const Factor run = factor(block, r, std::min(end, r + kRun));
      turned.reset(run.rows, run.cols);
      multiply_add(run, rounded.data(), run.cols, turned.data());
      std::ranges::copy(turned.values(), block.row(r).begin());
    }
  });
}

// Replaces the block's columns by its left singular vectors, and returns its singular values.
std::vector<double> orthonormalise(Matrix& block) {
  // With this on the diagonal, a direction that rounding has hidden is enlarged only in part, and
  // recovered in later rounds.
  constexpr double kShift = 1e-5;
  const size_t width = block.cols();
  Eigen::MatrixXd products = gram(block);
  products.diagonal() *= 1 + kShift;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(products);
  std::vector<double> values(width);
  Eigen::MatrixXd turn = Eigen::MatrixXd::Zero(width, width);
  for (size_t c = 0; c < width; ++c) {
    values[c] = std::sqrt(std::max(0.0, solver.eigenvalues()[width - 1 - c]));
    if (values[c] <= values[0] * 1e-9) continue;
    turn.col(c) = solver.eigenvectors().col(width - 1 - c) / values[c];
  }
  turn_columns(block, turn);
  if (values.front() * kShift * 10 > values.back()) {
    // What the large vectors left in the small ones would swamp them in the next product.
    products = gram(block);
    products.diagonal().array() += kShift;
    turn_columns(block, products.llt().matrixU().solve(turn.setIdentity()));
  }
  return values;
}

// How many products the columns can take before the largest direction swamps the smallest.
int safe_products(const std::vector<double>& values) {
  const double spread = values.front() / values.back();
  return spread < 4 ? 4 : spread < 30 ? 2 : 1;
}

// Scaled so that its largest entry is near 1, the matrix's powers stay within a float's range.
double scale_down(SparseMatrix& matrix) {
  float largest = 0;
  for (const float value : matrix.values) largest = std::max(largest, std::abs(value));
  for (float& value : matrix.values) value = largest > 0 ? value / largest : 0;
  return largest;
}

// A block of columns that is multiplied by the matrix and its transpose in turn, and so closes in
// on the leading singular vectors: the right ones after an even number of products.
class Iteration {
 public:
  Iteration(SparseMatrix matrix, size_t wanted, uint64_t seed)
      : sides_{std::move(matrix)},
        wanted_(wanted),
        block_(
            random_start(sides_[0].cols, 16 * piece_count(wanted + 10 + wanted / 12, 16), seed)) {
    sides_[1] = transposed(sides_[0]);
  }

  int done() const { return done_; }
  const std::vector<double>& values() const { return values_; }
  const Matrix& block() const { return block_; }

  // Each returns the largest growth of a wanted value for each product.
  double multiply_plainly(int products) {
    for (int i = 0; i < products; ++i) {
      multiply(sides_[done_++ % 2], block_, spare_);
      std::swap(block_, spare_);
    }
    return settle(products, [&](double gain) { return std::pow(gain, 1.0 / products); });
  }

  // By the Chebyshev polynomial that stays least for values below the block's smallest.
  double multiply_by_chebyshev(int products) {
    const int degree = products / 2;
    const double half = values_.back() * values_.back() / 2;
    for (int i = 0; i < degree; ++i, done_ += 2) {
      const double root = half * (1 + std::cos(std::numbers::pi * (i + 0.5) / degree));
      multiply(sides_[done_ % 2], block_, spare_);
      multiply(sides_[1 - done_ % 2], spare_, block_, -root);
    }
    return settle(products, [&](double gain) {
      const double polynomial = std::max(1.0, gain / 2 / std::pow(half / 2, degree));
      return std::sqrt(half * (1 + std::cosh(std::acosh(polynomial) / degree)));
    });
  }

 private:
  template <class ValueOfGain>
  double settle(int products, const ValueOfGain& value_of) {
    std::vector<double> before = std::exchange(values_, orthonormalise(block_));
    before.resize(values_.size());
    for (double& value : values_) value = value_of(value);
    double growth = 0;
    for (size_t c = 0; c < wanted_ && values_[c] > values_[0] * kNegligible; ++c) {
      growth = std::max(growth, std::abs(1 - before[c] / values_[c]) / products);
    }
    return growth;
  }

  SparseMatrix sides_[2];
  size_t wanted_;
  Matrix block_;
  Matrix spare_;
  std::vector<double> values_;
  int done_ = 0;
};

}  // namespace

Svd truncated_svd(const SparseMatrix& matrix, size_t rank, uint64_t seed) {
  if (!matrix.is_valid()) fail("the matrix to factor is not well formed");
  const size_t found = std::min({rank, matrix.rows(), matrix.cols});
  if (found == 0) return {std::vector<float>(rank), Matrix(matrix.cols, rank)};

  SparseMatrix scaled = matrix;
  const double scale = scale_down(scaled);
  Iteration iteration(std::move(scaled), found, seed);
  iteration.multiply_plainly(1);
  for (bool settled = false; !settled && iteration.done() < kMostProducts;) {
    const int products = safe_products(iteration.values());
    settled = iteration.done() < kPlainProducts || products == 1
                  ? iteration.multiply_plainly(products) < kSettled
                  : iteration.multiply_by_chebyshev(products) < kSettled * products;
  }
  do {
    iteration.multiply_plainly(1);
  } while (iteration.done() % 2 != 0);

  const std::vector<double>& values = iteration.values();
  Svd svd{std::vector<float>(rank), Matrix(matrix.cols, rank)};
  size_t kept = 0;
  for (; kept < found && values[kept] > values[0] * kNegligible; ++kept) {
    svd.values[kept] = values[kept] * scale;
  }
  for (size_t r = 0; r < matrix.cols; ++r) {
    std::ranges::copy(iteration.block().row(r).first(kept), svd.vectors.row(r).begin());
  }
  return svd;
}

}  // namespace chainsift
