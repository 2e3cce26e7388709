#pragma once

#include "features/catalogue.h"

namespace chainsift {

// What an account's own history shows, received and sent apart. It holds no amount and no date,
// only ratios and intervals, so it does not age with the coin's price.
FamilyPtr fit_behaviour(Fitting& fitting);
FamilyPtr load_behaviour(Reader& reader);

}  // namespace chainsift
