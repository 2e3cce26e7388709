#pragma once

#include "features/family.h"

namespace chainsift {

// What an account's senders and recipients are like, and how its amounts compare with theirs.
FamilyPtr neighbourhood_family();
// What each account shows its neighbours, which is all that they read of it.
FamilyPtr profile_family();

}  // namespace chainsift
