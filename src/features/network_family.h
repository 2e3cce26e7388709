#pragma once

#include <functional>

#include "features/catalogue.h"
#include "nn/encoder.h"

namespace chainsift {

// A family whose rows are a network's output. A subclass says what the network reads.
class NetworkFamily : public Family {
 public:
  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override;
  void save(Writer& writer) const override;

  void learn_labels(Fitting& fitting, const std::string& title);
  void learn_links(Fitting& fitting, const std::string& title, size_t steps, size_t batch,
                   double rate);

 protected:
  NetworkFamily(const EncoderShape& shape, Random& random);
  explicit NetworkFamily(Reader& reader);

  // Adds one account's sample, with an even choice of at most `most` of its counterparties. Scoring
  // takes them all; training takes fewer, so that a hub costs no more than a busy account.
  using Gather = std::function<void(AccountId account, size_t most, Samples& samples)>;
  // The result may be called from any thread, for these accounts.
  virtual Gather gatherer(Workspace& workspace, std::span<const AccountId> accounts) const = 0;

  // The network's output for the samples that add(i, samples) adds, from any thread.
  Matrix encode(size_t count, const std::function<void(size_t, Samples&)>& add) const;

  const EncoderShape& shape() const { return shape_; }

 private:
  Samples training_samples(Workspace& workspace, std::span<const AccountId> accounts,
                           size_t most) const;

  EncoderShape shape_;
  std::unique_ptr<Encoder> encoder_;
};

// Whether item i is among an evenly spaced `most` of `count`.
inline bool evenly_chosen(uint64_t i, uint64_t count, uint64_t most) {
  return count <= most || (i + 1) * most / count > i * most / count;
}

}  // namespace chainsift
