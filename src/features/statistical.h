#pragma once

#include "features/family.h"

namespace chainsift {

// HNND's 36 general statistical features.
FamilyPtr statistical_family();
// The paper's other reading, with received and sent amounts apart: 42 features.
FamilyPtr split_statistical_family();
// The 8 "original features" that HNND compares itself with.
FamilyPtr original_family();

}  // namespace chainsift
