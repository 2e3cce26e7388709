#pragma once

#include "detect/pipeline.h"

namespace chainsift {

// Accounts with up to so many transfers are quiet. `watch` rescores them at every transfer.
constexpr uint64_t kQuietTransfers = 64;

// How one quantity is distributed, cut at its distinct deciles.
struct Deciles {
  std::vector<float> edges;
  std::vector<float> shares;  // Up to each edge from the one before, and then above the last.

  size_t bin_of(float value) const;
};

// What a pipeline saw and gave for the quiet ends of its training ledger's transfers. A live ledger
// is compared with it.
struct Reference {
  // One for each feature, and the last for the raw output. None in a model that has no reference.
  std::vector<Deciles> columns;

  void save(Writer& writer) const;
  static Reference load(Reader& reader, const Pipeline& pipeline);
};

// Whether a reference describes accounts such as this.
bool is_comparable(const Pipeline& pipeline, Workspace& workspace, AccountId account);
// A reference's columns for these accounts.
Matrix reference_rows(const Pipeline& pipeline, Workspace& workspace,
                      std::span<const AccountId> accounts);

Reference make_reference(const Pipeline& pipeline, Workspace& workspace, uint64_t seed);

}  // namespace chainsift
