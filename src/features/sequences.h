#pragma once

#include "features/catalogue.h"

namespace chainsift {

// Networks that read an account's own transfers in time order, trained on the labels.

// HNND's temporal transaction features: a sequence for each counterparty.
FamilyPtr fit_t2gat(Fitting& fitting);
// Its baselines, which read one sequence of all the account's transfers.
FamilyPtr fit_lstm(Fitting& fitting);
FamilyPtr fit_attention_gru(Fitting& fitting);

FamilyPtr load_sequence_network(Reader& reader);

}  // namespace chainsift
