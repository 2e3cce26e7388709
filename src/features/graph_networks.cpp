#include "features/graph_networks.h"

#include <numeric>

#include "base/multiply.h"
#include "features/network_family.h"
#include "features/row_by_row.h"
#include "features/spread.h"
#include "nn/activation.h"

namespace chainsift {
namespace {

using InputPtr = std::shared_ptr<const GraphInput>;

uint32_t row_width(Architecture architecture, const GraphInput& input) {
  return input.width() + (architecture == Architecture::kTwoLayerGcn ? 1 : 0);
}

class GraphNetwork : public NetworkFamily {
 public:
  GraphNetwork(std::string stem, InputPtr input, Architecture architecture, uint32_t hidden,
               Fitting& fitting)
      : NetworkFamily({architecture, row_width(architecture, *input), hidden,
                       static_cast<uint32_t>(fitting.settings.embedding_size),
                       static_cast<uint32_t>(fitting.settings.heads)},
                      fitting.random),
        stem_(std::move(stem)),
        input_(std::move(input)) {}

  explicit GraphNetwork(Reader& reader)
      : NetworkFamily(reader), stem_(reader.text()), input_(std::make_shared<GraphInput>(reader)) {
    Reader::expect(shape().architecture >= Architecture::kGat &&
                   shape().inputs == row_width(shape().architecture, *input_));
  }

  void save(Writer& writer) const override {
    NetworkFamily::save(writer);
    writer.text(stem_);
    input_->save(writer);
  }

  std::vector<Feature> features() const override {
    return numbered_features(stem_, shape().outputs, "a learned summary of its place in the graph");
  }

  int reach() const override {
    return input_->reach() + (shape().architecture == Architecture::kTwoLayerGcn ? 2 : 1);
  }
  const Family* source() const override { return input_.get(); }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    if (shape().architecture != Architecture::kOneLayerGcn) {
      return NetworkFamily::compute(workspace, accounts);
    }
    // Each row is read once, so none is kept.
    const Matrix rows = convolved_->compute(workspace, accounts);
    return encode(accounts.size(),
                  [&](size_t i, Samples& samples) { add_alone(rows.row(i), samples); });
  }

 private:
  static void add_alone(std::span<const float> row, Samples& samples) {
    std::ranges::copy(row, samples.add_row().begin());
    samples.end_sequence();
    samples.end_sample();
  }

  Gather gatherer(Workspace& workspace, std::span<const AccountId> accounts) const override {
    if (shape().architecture == Architecture::kOneLayerGcn) {
      const KeptRows& rows = workspace.keep(convolved_, accounts);
      return [&rows](AccountId account, size_t /*most*/, Samples& samples) {
        add_alone(rows.row(account), samples);
      };
    }
    const bool weighted = shape().architecture == Architecture::kTwoLayerGcn;
    const KeptRows& rows = workspace.keep_with_neighbours(weighted ? convolved_ : input_, accounts);
    return [&rows, weighted, &graph = workspace.graph()](AccountId account, size_t most,
                                                         Samples& samples) {
      const auto add = [&](AccountId other, double stands_for) {
        const std::span<float> row = samples.add_row();
        std::ranges::copy(rows.row(other), row.begin());
        if (weighted) row.back() = stands_for * convolution_weight(graph, account, other);
      };
      add(account, 1);
      const std::span<const Neighbour> neighbours = graph.neighbours(account);
      const size_t taken = std::min(neighbours.size(), most);
      for (size_t i = 0; i < taken; ++i) {
        add(neighbours[i * neighbours.size() / taken].account,
            static_cast<double>(neighbours.size()) / static_cast<double>(taken));
      }
      samples.end_sequence();
      samples.end_sample();
    };
  }

  std::string stem_;
  InputPtr input_;
  FamilyPtr convolved_ = convolved(input_);
};

// The mean squared error over an account's links, plus that over accounts it is not linked to. A
// fixed sample of embeddings from the training ledger stands in for the second kind.
class ReconstructionError : public Family {
 public:
  ReconstructionError(FamilyPtr embedding, Matrix strangers)
      : embedding_(std::move(embedding)), strangers_(std::move(strangers)) {
    Reader::expect(strangers_.rows() == embedding_->features().size() && strangers_.cols() > 0);
  }

  std::vector<Feature> features() const override {
    return {{"reconstruction_error", "How badly a graph autoencoder rebuilds its links."}};
  }
  int reach() const override { return embedding_->reach() + 1; }
  const Family* source() const override { return embedding_.get(); }

  void save(Writer& writer) const override {
    embedding_->save(writer);
    writer.matrix(strangers_);
  }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const KeptRows& embeddings = workspace.keep_with_neighbours(embedding_, accounts);
    return row_by_row(accounts, 1, [&](AccountId account, std::span<float> row) {
      const std::span<const float> own = embeddings.row(account);
      std::vector<float> products(strangers_.cols());
      multiply_add({own.data(), 1, own.size(), 0, 1}, strangers_.data(), products.size(),
                   products.data());
      const double unlinked = mean_squared_error(products, 0);
      products.clear();
      for (const Neighbour& neighbour : workspace.graph().neighbours(account)) {
        products.push_back(std::inner_product(own.begin(), own.end(),
                                              embeddings.row(neighbour.account).begin(), 0.0F));
      }
      row[0] = static_cast<float>(unlinked + mean_squared_error(products, 1));
    });
  }

 private:
  static double mean_squared_error(std::span<float> products, double truth) {
    sigmoid(products);
    double sum = 0;
    for (const float guess : products) sum += (guess - truth) * (guess - truth);
    return sum / std::max<double>(products.size(), 1);
  }

  FamilyPtr embedding_;
  Matrix strangers_;  // A column each.
};

std::shared_ptr<GraphNetwork> untrained(const std::string& stem, const std::string& input,
                                        Architecture architecture, uint32_t hidden,
                                        Fitting& fitting) {
  return std::make_shared<GraphNetwork>(stem, std::make_shared<GraphInput>(input, fitting),
                                        architecture, hidden, fitting);
}

}  // namespace

FamilyPtr fit_gcn_autoencoder(Fitting& fitting) {
  const auto family =
      untrained("structure", fitting.settings.graph_input, Architecture::kOneLayerGcn, 1, fitting);
  family->learn_links(fitting, "the graph autoencoder", fitting.settings.gcn_steps, 16384, 0.01);
  return family;
}

FamilyPtr fit_e_gcn(Fitting& fitting) {
  const auto family = untrained("e_gcn", "original", Architecture::kTwoLayerGcn, 3, fitting);
  // Its published rate is a tenth of the autoencoder's, so it takes more and smaller steps.
  family->learn_links(fitting, "E-GCN", 16 * fitting.settings.gcn_steps, 512, 0.001);
  return family;
}

FamilyPtr fit_gcn(Fitting& fitting) {
  const auto family =
      untrained("gcn", fitting.settings.graph_input, Architecture::kTwoLayerGcn, 32, fitting);
  family->learn_labels(fitting, "the GCN");
  return family;
}

FamilyPtr fit_gat(Fitting& fitting) {
  const auto family =
      untrained("gat", fitting.settings.graph_input, Architecture::kGat, 1, fitting);
  family->learn_labels(fitting, "the GAT");
  return family;
}

FamilyPtr load_graph_network(Reader& reader) { return std::make_shared<GraphNetwork>(reader); }

FamilyPtr fit_reconstruction_error(Fitting& fitting) {
  const FamilyPtr embedding = fitting.fitter.fit("gcn-autoencoder").family;
  std::vector<AccountId> accounts(256);
  for (AccountId& account : accounts) {
    account = fitting.random.below(fitting.workspace.graph().account_count());
  }
  Matrix strangers;
  transpose(fitting.workspace.rows(embedding, accounts), strangers);
  return std::make_shared<ReconstructionError>(embedding, std::move(strangers));
}

FamilyPtr load_reconstruction_error(Reader& reader) {
  FamilyPtr embedding = load_graph_network(reader);
  return std::make_shared<ReconstructionError>(std::move(embedding), reader.matrix());
}

}  // namespace chainsift
