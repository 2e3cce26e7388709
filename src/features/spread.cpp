#include "features/spread.h"

#include "base/parallel.h"
#include "features/link_sample.h"
#include "features/row_by_row.h"

namespace chainsift {
namespace {

// Most accounts have one transfer, so the scale is taken from the ends of links as well.
Scaler fit_scaler(const FamilyPtr& family, Fitting& fitting) {
  const LinkSample sample = sample_links(fitting.workspace.graph(), 1 << 12, fitting.random);
  fitting.workspace.keep(family, sample.accounts);
  return {fitting.workspace.rows(family, sample.accounts), Scaler::Tails::kTamed};
}

constexpr size_t kTermsAtOnce = 128;

// One account's part in a row of the result.
struct Term {
  size_t row;
  AccountId account;
  double weight = 0;
};

// Adds up rows that lie anywhere in memory. They are fetched many at a time, so the waits overlap.
struct Adder {
  void add_terms() {
    fetched.resize(terms.size(), kept.width());
    for (size_t t = 0; t < terms.size(); ++t) {
      std::ranges::copy(kept.row(terms[t].account), fetched.row(t).begin());
    }
    if (scaled != nullptr) scaled->scale(fetched);
    for (size_t t = 0; t < terms.size(); ++t) {
      if (std::exchange(row, terms[t].row) != terms[t].row) sums.assign(kept.width(), 0);
      double* const sum = sums.data();
      const float* const values = fetched.row(t).data();
      const double weight = terms[t].weight;
      float* const out = result.row(row).data();
#pragma omp simd
      for (size_t c = 0; c < kept.width(); ++c) out[c] = sum[c] += weight * values[c];
    }
    terms.clear();
  }

  const KeptRows& kept;
  const GraphInput* scaled;
  Matrix& result;
  std::vector<Term> terms;
  Matrix fetched;
  size_t row = SIZE_MAX;
  std::vector<double>
      sums;  // Doubles, so that the order of the neighbours does not show in floats.
};

class Spread : public Family {
 public:
  enum class Rule : uint8_t { kConvolution, kMean };

  Spread(FamilyPtr input, Rule rule)
      : input_(std::move(input)),
        scaled_(dynamic_cast<const GraphInput*>(input_.get())),
        rule_(rule) {}

  std::vector<Feature> features() const override { return input_->features(); }
  int reach() const override { return input_->reach() + 1; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    // Scaling a row each time that it is read costs less than keeping it scaled as well.
    const KeptRows& kept =
        workspace.keep_with_neighbours(scaled_ != nullptr ? scaled_->unscaled() : input_, accounts);
    const Graph& graph = workspace.graph();
    Matrix result(accounts.size(), kept.width());
    parallel_for(accounts.size(), accounts_a_piece(accounts.size()), [&](size_t begin, size_t end) {
      Adder adder{kept, scaled_, result};
      for (size_t i = begin; i < end; ++i) {
        const std::span<const Neighbour> neighbours = graph.neighbours(accounts[i]);
        if (rule_ == Rule::kConvolution) adder.terms.push_back({i, accounts[i]});
        for (const Neighbour& neighbour : neighbours) {
          adder.terms.push_back({i, neighbour.account});
          if (adder.terms.size() >= kTermsAtOnce) add_terms(graph, accounts, adder);
        }
      }
      add_terms(graph, accounts, adder);
    });
    return result;
  }

 private:
  void add_terms(const Graph& graph, std::span<const AccountId> accounts, Adder& adder) const {
    for (Term& term : adder.terms) {
      const std::span<const float> row = adder.kept.row(term.account);
      for (size_t c = 0; c < row.size(); c += 16) __builtin_prefetch(&row[c]);
      __builtin_prefetch(&row.back());
      const AccountId account = accounts[term.row];
      term.weight = rule_ == Rule::kMean ? 1 / static_cast<double>(graph.neighbours(account).size())
                                         : convolution_weight(graph, account, term.account);
    }
    adder.add_terms();
  }

  FamilyPtr input_;
  const GraphInput* scaled_;  // The input, if it is one.
  Rule rule_;
};

class NeighbourMeans : public Family {
 public:
  explicit NeighbourMeans(FamilyPtr input)
      : input_(std::move(input)),
        one_hop_(std::make_shared<Spread>(input_, Spread::Rule::kMean)),
        two_hops_(std::make_shared<Spread>(one_hop_, Spread::Rule::kMean)) {}

  std::vector<Feature> features() const override {
    std::vector<Feature> all;
    for (const auto& [stem, whom] : {std::pair{"hop1_", "its counterparties"},
                                     {"hop2_", "its counterparties' counterparties"}}) {
      for (const Feature& feature : input_->features()) {
        all.push_back({stem + feature.name, std::string("The mean over ") + whom + " of " +
                                                feature.name + ", logged and standardised."});
      }
    }
    return all;
  }

  int reach() const override { return two_hops_->reach(); }
  const Family* source() const override { return input_.get(); }
  void save(Writer& writer) const override { input_->save(writer); }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    workspace.keep(one_hop_, accounts);
    const Matrix parts[] = {workspace.rows(one_hop_, accounts),
                            workspace.rows(two_hops_, accounts)};
    return join_columns(parts);
  }

 private:
  FamilyPtr input_, one_hop_, two_hops_;
};

}  // namespace

GraphInput::GraphInput(const std::string& name, Fitting& fitting)
    : source_(fitting.fitter.fit(name)), scaler_(fit_scaler(source_.family, fitting)) {}

GraphInput::GraphInput(Reader& reader) : source_(NamedFamily::load(reader)), scaler_(reader) {
  Reader::expect(scaler_.width() == source_.family->features().size());
}

Matrix GraphInput::compute(Workspace& workspace, std::span<const AccountId> accounts) const {
  workspace.keep(source_.family, accounts);
  Matrix rows = workspace.rows(source_.family, accounts);
  scaler_.apply(rows);
  return rows;
}

void GraphInput::save(Writer& writer) const {
  source_.save(writer);
  scaler_.save(writer);
}

double convolution_weight(const Graph& graph, AccountId first, AccountId second) {
  return 1 / std::sqrt(static_cast<double>(graph.party_count(first) + 1) *
                       static_cast<double>(graph.party_count(second) + 1));
}

FamilyPtr convolved(FamilyPtr input) {
  return std::make_shared<Spread>(std::move(input), Spread::Rule::kConvolution);
}

FamilyPtr fit_neighbour_means(Fitting& fitting) {
  return std::make_shared<NeighbourMeans>(
      std::make_shared<GraphInput>(fitting.settings.graph_input, fitting));
}

FamilyPtr load_neighbour_means(Reader& reader) {
  return std::make_shared<NeighbourMeans>(std::make_shared<GraphInput>(reader));
}

}  // namespace chainsift
