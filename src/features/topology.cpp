#include "features/topology.h"

#include <fmt/format.h>

#include <numeric>

#include "base/progress.h"
#include "features/row_by_row.h"
#include "learn/folded_svd.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

float link_weight(const Neighbour& neighbour, bool counts_repeats) {
  return counts_repeats ? static_cast<float>(neighbour.transfers()) : 1;
}

SparseMatrix adjacency_matrix(const Fitting& fitting) {
  const Graph& graph = fitting.workspace.graph();
  const bool counts_repeats = fitting.settings.repeats == "count";
  SparseMatrix matrix{.cols = graph.account_count()};
  for (AccountId account = 0; account < graph.account_count(); ++account) {
    for (const Neighbour& neighbour : graph.neighbours(account)) {
      matrix.add(neighbour.account, link_weight(neighbour, counts_repeats));
    }
    matrix.end_row();
  }
  return matrix;
}

std::vector<AccountId> in_key_order(const Ledger& ledger) {
  std::vector<AccountId> accounts(ledger.account_count());
  std::iota(accounts.begin(), accounts.end(), 0);
  const auto key = [&](AccountId account) { return ledger.key(account); };
  if (!std::ranges::is_sorted(accounts, {}, key)) std::ranges::sort(accounts, {}, key);
  return accounts;
}

// Remembers accounts by the keys of their addresses, each at a place.
class Remembering : public Family {
 public:
  bool reads_amounts_or_times() const override { return false; }
  int reach() const override { return 0; }

  bool knows(Workspace& workspace, AccountId account) const override {
    return std::ranges::any_of(workspace.graph().neighbours(account), [&](const Neighbour& other) {
      return place(workspace, other.account).has_value();
    });
  }

  void remark_on(Workspace& workspace) const override {
    const size_t accounts = workspace.graph().account_count();
    const size_t sampled = std::min<size_t>(accounts, 10'000);
    size_t shared = 0;
    for (size_t i = 0; i < sampled; ++i)
      shared += place(workspace, i * accounts / sampled).has_value();
    if (2 * shared >= sampled) return;
    note(fmt::format(
        "This ledger shares only {}% of its accounts with the model's, too few for the model's "
        "scores to mean much: it describes an account by whom it dealt with. Train on this ledger.",
        100 * shared / sampled));
  }

  void save(Writer& writer) const override {
    writer.value<uint8_t>(counts_repeats_);
    writer.array(keys_);
  }

 protected:
  Remembering(const Fitting& fitting, std::span<const AccountId> by_key)
      : counts_repeats_(fitting.settings.repeats == "count") {
    for (const AccountId account : by_key) keys_.push_back(fitting.workspace.ledger().key(account));
  }
  explicit Remembering(Reader& reader)
      : counts_repeats_(reader.value<uint8_t>() != 0), keys_(reader.array<uint64_t>()) {
    Reader::expect(std::ranges::is_sorted(keys_));
  }

  size_t places() const { return keys_.size(); }

  std::optional<size_t> place(const Workspace& workspace, AccountId account) const {
    const uint64_t key = workspace.ledger().key(account);
    if (account < keys_.size() && keys_[account] == key) return account;  // The same ledger again.
    const auto found = std::ranges::lower_bound(keys_, key);
    if (found == keys_.end() || *found != key) return std::nullopt;
    return found - keys_.begin();
  }

  // Calls visit(place, weight) for the neighbours that are remembered.
  template <class Visit>
  void for_known_neighbours(const Workspace& workspace, AccountId account, Visit visit) const {
    for (const Neighbour& neighbour : workspace.graph().neighbours(account)) {
      if (const auto at = place(workspace, neighbour.account)) {
        visit(*at, link_weight(neighbour, counts_repeats_));
      }
    }
  }

 private:
  bool counts_repeats_;
  std::vector<uint64_t> keys_;
};

class Projection : public Remembering {
 public:
  enum class Kind : uint8_t { kSvd, kNode2Vec };

  Projection(Kind kind, const Fitting& fitting, std::span<const AccountId> by_key, Matrix vectors)
      : Remembering(fitting, by_key),
        kind_(kind),
        vectors_(std::ranges::is_sorted(by_key) ? std::move(vectors) : take_rows(vectors, by_key)) {
  }
  Projection(Kind kind, Reader& reader)
      : Remembering(reader), kind_(kind), vectors_(reader.matrix()) {
    Reader::expect(vectors_.rows() == places() && vectors_.cols() <= 1024);
  }

  void save(Writer& writer) const override {
    Remembering::save(writer);
    writer.matrix(vectors_);
  }

  std::vector<Feature> features() const override {
    return numbered_features(kind_ == Kind::kSvd ? "svd" : "node2vec", vectors_.cols(),
                             "a summary of whom it dealt with");
  }

  bool knows(Workspace& workspace, AccountId account) const override {
    return (kind_ == Kind::kNode2Vec && place(workspace, account)) ||
           Remembering::knows(workspace, account);
  }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    return row_by_row(accounts, vectors_.cols(), [&](AccountId account, std::span<float> row) {
      double total = 0;
      const auto add = [&](size_t at, float weight) {
        const float* vector = vectors_.row(at).data();
#pragma omp simd
        for (size_t c = 0; c < row.size(); ++c) row[c] += weight * vector[c];
        total += weight;
      };
      if (kind_ == Kind::kSvd) return for_known_neighbours(workspace, account, add);
      if (const auto at = place(workspace, account)) return add(*at, 1);
      for_known_neighbours(workspace, account, add);
      for (float& value : row) value /= static_cast<float>(std::max(total, 1.0));
    });
  }

 private:
  Kind kind_;
  Matrix vectors_;
};

class Adjacency : public Remembering {
 public:
  Adjacency(const Fitting& fitting, std::span<const AccountId> by_key)
      : Remembering(fitting, by_key), column_of_(by_key.size(), kNoColumn) {
    std::vector<uint32_t> order(by_key.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t at) {
      return fitting.workspace.graph().neighbours(by_key[at]).size();
    });
    columns_ = std::min<size_t>(order.size(), fitting.settings.adjacency_columns);
    for (uint32_t c = 0; c < columns_; ++c) column_of_[order[c]] = c;
  }

  explicit Adjacency(Reader& reader) : Remembering(reader), column_of_(reader.array<uint32_t>()) {
    columns_ = column_of_.size() - std::ranges::count(column_of_, kNoColumn);
    Reader::expect(column_of_.size() == places() &&
                   std::ranges::all_of(column_of_,
                                       [&](uint32_t c) { return c < columns_ || c == kNoColumn; }));
  }

  void save(Writer& writer) const override {
    Remembering::save(writer);
    writer.array(column_of_);
  }

  std::vector<Feature> features() const override {
    return numbered_features("adjacency", columns_,
                             "its dealings with the best-connected accounts");
  }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    return row_by_row(accounts, columns_, [&](AccountId account, std::span<float> row) {
      for_known_neighbours(workspace, account, [&](size_t at, float weight) {
        if (column_of_[at] != kNoColumn) row[column_of_[at]] = weight;
      });
    });
  }

 private:
  static constexpr uint32_t kNoColumn = UINT32_MAX;

  std::vector<uint32_t> column_of_;
  size_t columns_;
};

}  // namespace

FamilyPtr fit_svd(Fitting& fitting) {
  // Below this, the plain way takes seconds.
  constexpr size_t kWorthFolding = 1'000'000;
  const auto factor =
      fitting.workspace.graph().account_count() < kWorthFolding ? truncated_svd : folded_svd;
  Svd svd = factor(adjacency_matrix(fitting), fitting.settings.svd_rank, fitting.random.bits());
  return std::make_shared<Projection>(Projection::Kind::kSvd, fitting,
                                      in_key_order(fitting.workspace.ledger()),
                                      std::move(svd.vectors));
}

FamilyPtr load_svd(Reader& reader) {
  return std::make_shared<Projection>(Projection::Kind::kSvd, reader);
}

FamilyPtr fit_adjacency(Fitting& fitting) {
  return std::make_shared<Adjacency>(fitting, in_key_order(fitting.workspace.ledger()));
}

FamilyPtr load_adjacency(Reader& reader) { return std::make_shared<Adjacency>(reader); }

FamilyPtr fit_node2vec(Fitting& fitting) {
  return std::make_shared<Projection>(
      Projection::Kind::kNode2Vec, fitting, in_key_order(fitting.workspace.ledger()),
      node2vec(adjacency_matrix(fitting), fitting.settings.node2vec, fitting.random.bits()));
}

FamilyPtr load_node2vec(Reader& reader) {
  return std::make_shared<Projection>(Projection::Kind::kNode2Vec, reader);
}

}  // namespace chainsift
