#pragma once

#include <string>
#include <vector>

#include "evaluate/evaluation.h"

namespace chainsift {

// An evaluation for people and for programs.
std::string evaluation_text(const Evaluation& evaluation);
std::string evaluation_json(const Evaluation& evaluation);

// "Tested on 5 random folds: 300 abnormal and 7,700 normal accounts."
std::string tested_on(const Evaluation& evaluation);
// A row for each method, below a header.
std::vector<std::vector<std::string>> figure_rows(const Evaluation& evaluation);

}  // namespace chainsift
