#pragma once

#include <string>
#include <vector>

#include "evaluate/evaluation.h"

namespace chainsift {

// An evaluation for people and for programs.
std::string evaluation_text(const Evaluation& evaluation);
std::string evaluation_json(const Evaluation& evaluation);
std::string evaluation_page(const Evaluation& evaluation);
// The few lines that `train` gives.
std::string held_out_text(const Evaluation& evaluation);

}  // namespace chainsift
