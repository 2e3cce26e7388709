#pragma once

#include "features/catalogue.h"

namespace chainsift {

// Networks that read the rows of an account and its neighbours.

// HNND's abstract structural features: one GCN layer that learns to rebuild the links.
FamilyPtr fit_gcn_autoencoder(Fitting& fitting);
// Two such layers over the 8 original features.
FamilyPtr fit_e_gcn(Fitting& fitting);
// Trained on the labels.
FamilyPtr fit_gcn(Fitting& fitting);
FamilyPtr fit_gat(Fitting& fitting);
FamilyPtr load_graph_network(Reader& reader);

// How badly the GCN autoencoder rebuilds an account's links, which needs no labels.
FamilyPtr fit_reconstruction_error(Fitting& fitting);
FamilyPtr load_reconstruction_error(Reader& reader);

}  // namespace chainsift
