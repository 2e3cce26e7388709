#include "features/catalogue.h"

#include "base/error.h"
#include "base/text.h"
#include "features/behaviour.h"
#include "features/graph_networks.h"
#include "features/motifs.h"
#include "features/nearby_labels.h"
#include "features/neighbourhood.h"
#include "features/sequences.h"
#include "features/spread.h"
#include "features/statistical.h"
#include "features/topology.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

template <FamilyPtr (*kFamily)()>
constexpr FamilyKind stateless(std::string_view name, uint32_t version) {
  return {name, version, false, [](Fitting&) { return kFamily(); },
          [](Reader&) { return kFamily(); }};
}

constexpr FamilyKind kKinds[] = {
    {"behaviour", 1, false, fit_behaviour, load_behaviour},
    stateless<neighbourhood_family>("neighbourhood", 1),
    stateless<motif_family>("motifs", 1),
    {"nearby-labels", 1, true, fit_nearby_labels, load_nearby_labels},
    stateless<original_family>("original", 1),
    stateless<statistical_family>("statistical", 1),
    stateless<split_statistical_family>("statistical-split", 1),
    {"neighbour-means", 1, false, fit_neighbour_means, load_neighbour_means},
    {"t2gat", 1, true, fit_t2gat, load_sequence_network},
    {"lstm", 1, true, fit_lstm, load_sequence_network},
    {"attention-gru", 1, true, fit_attention_gru, load_sequence_network},
    {"gcn-autoencoder", 1, false, fit_gcn_autoencoder, load_graph_network},
    {"reconstruction-error", 1, false, fit_reconstruction_error, load_reconstruction_error},
    {"e-gcn", 1, false, fit_e_gcn, load_graph_network},
    {"gcn", 1, true, fit_gcn, load_graph_network},
    {"gat", 1, true, fit_gat, load_graph_network},
    {"svd", 1, false, fit_svd, load_svd},
    {"adjacency", 1, false, fit_adjacency, load_adjacency},
    {"node2vec", 1, false, fit_node2vec, load_node2vec},
};

}  // namespace

std::span<const FamilyKind> family_kinds() { return kKinds; }

const FamilyKind& family_kind(std::string_view name) {
  for (const FamilyKind& kind : kKinds) {
    if (kind.name == name) return kind;
  }
  fail("this chainsift has no feature family named '{}'", printable(name));
}

void NamedFamily::save(Writer& writer) const {
  writer.text(name);
  writer.value(family_kind(name).version);
  family->save(writer);
}

NamedFamily NamedFamily::load(Reader& reader) {
  std::string name = reader.text();
  const FamilyKind& kind = family_kind(name);
  if (const auto version = reader.value<uint32_t>(); version != kind.version) {
    fail("it needs version {} of the '{}' features, and this chainsift has version {}", version,
         name, kind.version);
  }
  return {std::move(name), kind.load(reader)};
}

FamilyFitter::FamilyFitter(Workspace& workspace, FeatureSettings settings, uint64_t seed)
    : workspace_(workspace), settings_(std::move(settings)), seed_(seed) {}

NamedFamily FamilyFitter::fit(const std::string& name, const TrainingAccounts& training) {
  if (label_free_.contains(name)) return {name, label_free_.at(name)};
  const FamilyKind& kind = family_kind(name);
  const TrainingAccounts none;
  Fitting fitting{*this, workspace_, settings_, kind.uses_labels ? training : none,
                  Random(seed_, address_key(name))};
  FamilyPtr family = kind.fit(fitting);
  if (!kind.uses_labels) label_free_[name] = family;
  return {name, std::move(family)};
}

}  // namespace chainsift
