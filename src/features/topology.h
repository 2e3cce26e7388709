#pragma once

#include "features/catalogue.h"

namespace chainsift {

// Families that describe an account by whom it dealt with. They remember the training ledger's
// accounts, and mean something on another ledger only as far as it shares them.

// The SVD-GAN paper's features: the account's adjacency row times V_k.
FamilyPtr fit_svd(Fitting& fitting);
FamilyPtr load_svd(Reader& reader);

// The adjacency row itself, in the columns of the accounts with the most neighbours.
FamilyPtr fit_adjacency(Fitting& fitting);
FamilyPtr load_adjacency(Reader& reader);

// An account that is new takes the mean of its known neighbours.
FamilyPtr fit_node2vec(Fitting& fitting);
FamilyPtr load_node2vec(Reader& reader);

}  // namespace chainsift
