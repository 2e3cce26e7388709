#include "features/network_family.h"

#include <algorithm>

#include "base/parallel.h"
#include "features/link_sample.h"
#include "features/row_by_row.h"
#include "nn/training.h"

namespace chainsift {
namespace {

constexpr size_t kAccountsAPiece = 256;

}  // namespace

NetworkFamily::NetworkFamily(const EncoderShape& shape, Random& random)
    : shape_(shape), encoder_(make_encoder(shape, random)) {}

NetworkFamily::NetworkFamily(Reader& reader) : shape_(EncoderShape::load(reader)) {
  Random overwritten(0);
  encoder_ = make_encoder(shape_, overwritten);
  load_parameters(encoder_->parameters(), reader);
}

void NetworkFamily::save(Writer& writer) const {
  shape_.save(writer);
  save_parameters(encoder_->parameters(), writer);
}

Matrix NetworkFamily::compute(Workspace& workspace, std::span<const AccountId> accounts) const {
  const Gather gather = gatherer(workspace, accounts);
  return encode(accounts.size(),
                [&](size_t i, Samples& samples) { gather(accounts[i], SIZE_MAX, samples); });
}

Matrix NetworkFamily::encode(size_t count, const std::function<void(size_t, Samples&)>& add) const {
  Matrix rows(count, shape_.outputs);
  parallel_for(count, accounts_a_piece(count), [&](size_t begin, size_t end) {
    Samples samples;
    samples.clear(shape_.inputs);
    for (size_t i = begin; i < end; ++i) add(i, samples);
    const std::unique_ptr<Encoder> encoder = encoder_->copy();
    std::ranges::copy(encoder->forward(samples, false).values(), rows.row(begin).begin());
  });
  return rows;
}

Samples NetworkFamily::training_samples(Workspace& workspace, std::span<const AccountId> accounts,
                                        size_t most) const {
  const Gather gather = gatherer(workspace, accounts);
  std::vector<Samples> pieces(piece_count(accounts.size(), kAccountsAPiece));
  parallel_for(accounts.size(), kAccountsAPiece, [&](size_t begin, size_t end) {
    Samples& piece = pieces[begin / kAccountsAPiece];
    piece.clear(shape_.inputs);
    for (size_t i = begin; i < end; ++i) gather(accounts[i], most, piece);
  });
  size_t rows = 0;
  for (const Samples& piece : pieces) rows += piece.rows.rows();
  Samples all{Matrix(rows, shape_.inputs)};
  all.clear(shape_.inputs);
  for (const Samples& piece : pieces) {
    for (size_t s = 0; s < piece.size(); ++s) all.add_sample(piece, s);
  }
  return all;
}

void NetworkFamily::learn_labels(Fitting& fitting, const std::string& title) {
  constexpr size_t kBatch = 128;
  const TrainingAccounts& training = fitting.training;
  // An epoch of a small set would be too few steps to learn anything.
  const size_t steps_an_epoch = std::max<size_t>(training.accounts.size() / kBatch, 20);
  train_on_labels(*encoder_, shape_.outputs,
                  training_samples(fitting.workspace, training.accounts, 128), training.abnormal,
                  training.weights,
                  {"Training " + title, fitting.settings.epochs * steps_an_epoch, kBatch, 0.01},
                  fitting.random);
}

void NetworkFamily::learn_links(Fitting& fitting, const std::string& title, size_t steps,
                                size_t batch, double rate) {
  LinkSample sample = sample_links(fitting.workspace.graph(), 1 << 16, fitting.random);
  if (fitting.settings.gcn_loss == "balanced") {
    for (LinkExample& example : sample.examples) example.weight = 1;
  }
  double total = 0;
  for (const LinkExample& example : sample.examples) total += example.weight;
  const auto scale = static_cast<float>(static_cast<double>(sample.examples.size()) / total);
  for (LinkExample& example : sample.examples) example.weight *= scale;
  train_on_links(*encoder_, training_samples(fitting.workspace, sample.accounts, 16),
                 sample.examples, {"Training " + title, steps, batch, rate}, fitting.random);
}

}  // namespace chainsift
