#include "learn/svd.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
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
// Iteration ends when no wanted value grows by more than this share of itself in a product.
constexpr double kSettled = 5e-4;
// Beside the largest value, anything smaller than this is rounding.
constexpr double kNegligible = 3e-7;

using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Leading vectors lie mostly on well-filled columns, so the start favours those.
Matrix random_start(const SparseMatrix& by_column, size_t width, uint64_t seed) {
  Matrix start(by_column.rows(), width);
  parallel_for(start.rows(), kPiece, [&](size_t begin, size_t end) {
    Random random(seed, begin);
    for (size_t r = begin; r < end; ++r) {
      const double entries = by_column.starts[r + 1] - by_column.starts[r];
      for (float& value : start.row(r)) value = random.uniform(-entries, entries);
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

}  // namespace

Svd truncated_svd(const SparseMatrix& matrix, size_t rank, uint64_t seed) {
  if (!matrix.is_valid()) fail("the matrix to factor is not well formed");
  const size_t found = std::min({rank, matrix.rows(), matrix.cols});
  if (found == 0) return {std::vector<float>(rank), Matrix(matrix.cols, rank)};

  // Product number i is with sides[i % 2], so an even number of them ends on the right vectors.
  SparseMatrix sides[2] = {matrix};
  const double scale = scale_down(sides[0]);
  sides[1] = transposed(sides[0]);
  Matrix block = random_start(sides[1], 16 * piece_count(found + 10 + found / 12, 16), seed);
  Matrix spare;
  std::vector<double> values;
  int done = 0;
  // Returns the largest growth of a wanted value for each product.
  const auto iterate = [&](int products) {
    for (int i = 0; i < products; ++i) {
      multiply(sides[done++ % 2], block, spare);
      std::swap(block, spare);
    }
    std::vector<double> before = std::exchange(values, orthonormalise(block));
    before.resize(values.size());
    for (double& value : values) value = std::pow(value, 1.0 / products);
    double growth = 0;
    for (size_t c = 0; c < found && values[c] > values[0] * kNegligible; ++c) {
      growth = std::max(growth, std::abs(1 - before[c] / values[c]) / products);
    }
    return growth;
  };
  iterate(1);
  while (iterate(safe_products(values)) > kSettled && done < kMostProducts) {
  }
  do {
    iterate(1);
  } while (done % 2 != 0);

  spare = {};
  Svd svd{std::vector<float>(rank), Matrix(matrix.cols, rank)};
  size_t kept = 0;
  for (; kept < found && values[kept] > values[0] * kNegligible; ++kept) {
    svd.values[kept] = values[kept] * scale;
  }
  for (size_t r = 0; r < matrix.cols; ++r) {
    std::ranges::copy(block.row(r).first(kept), svd.vectors.row(r).begin());
  }
  return svd;
}

}  // namespace chainsift
