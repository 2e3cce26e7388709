#pragma once

#include <string>
#include <vector>

namespace chainsift {

// A table for the terminal, whose first row is the header. Rows may be of unequal length. Columns
// of numbers go to the right, and control characters are escaped.
std::string align_columns(const std::vector<std::vector<std::string>>& rows);

// For each column, whether the cells below the header are figures ("1,200", "-0.5", "12%",
// "0.91 (0.88-0.94)", "3 s") or stand for a missing one ("", "-", "n/a").
std::vector<bool> number_columns(const std::vector<std::vector<std::string>>& rows);

}  // namespace chainsift
