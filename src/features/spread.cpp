#include "features/spread.h"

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

class Spread : public Family {
 public:
  enum class Rule : uint8_t { kConvolution, kMean };

  Spread(FamilyPtr input, Rule rule) : input_(std::move(input)), rule_(rule) {}

  std::vector<Feature> features() const override { return input_->features(); }
  int reach() const override { return input_->reach() + 1; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const Graph& graph = workspace.graph();
    const KeptRows& rows = workspace.keep_with_neighbours(input_, accounts);
    return row_by_row(accounts, rows.width(), [&](AccountId account, std::span<float> result) {
      // In doubles, so that the order of the neighbours does not show in the floats.
      thread_local std::vector<double> memory;
      memory.assign(result.size(), 0);
      double* const sums = memory.data();
      const auto add = [&](AccountId other, double weight) {
        const float* row = rows.row(other).data();
#pragma omp simd
        for (size_t c = 0; c < result.size(); ++c) sums[c] += weight * row[c];
      };
      const std::span<const Neighbour> neighbours = graph.neighbours(account);
      if (rule_ == Rule::kConvolution) add(account, convolution_weight(graph, account, account));
      for (const Neighbour& neighbour : neighbours) {
        add(neighbour.account, rule_ == Rule::kMean
                                   ? 1 / static_cast<double>(neighbours.size())
                                   : convolution_weight(graph, account, neighbour.account));
      }
      std::ranges::copy(memory, result.begin());
    });
  }

 private:
  FamilyPtr input_;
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
  return 1 / std::sqrt(static_cast<double>(graph.neighbours(first).size() + 1) *
                       static_cast<double>(graph.neighbours(second).size() + 1));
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
