#pragma once

#include "features/family.h"

// Features in plain words. In Feature::told, a place in braces stands for the value:
//   {}         a number             {%}   a share, in per cent
//   {x}        a ratio, as "3 times" or "40% of"
//   {t}        seconds, as a length of time
//   {e}, {et}  the same two, for a value that is kept as log(1 + x)
//   {of NAME}  a share, as "41 of 43" where the feature NAME is 43
//   {s}        an "s" unless the value is 1
namespace chainsift {

// What feature `index` says of the account that has this row.
std::string tell(std::span<const Feature> features, size_t index, std::span<const float> row);

// A sentence for a feature, from its words with no value in them.
std::string meaning_of(std::string_view told);

}  // namespace chainsift
