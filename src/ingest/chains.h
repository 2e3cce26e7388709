#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ingest/harvest.h"

namespace chainsift {

// One spelling for a chain's name, number or coin, known to us or not.
std::string chain_name(std::string_view word);

// The chain that a Bitcoin-like address can only be of, or nothing.
std::string_view chain_of_address(std::string_view address);

// The one chain that all sources fit, or nothing when none says. Throws Error, naming both, where
// two differ.
std::string settle_chain(std::span<const Source* const> sources, const std::string& chosen);

}  // namespace chainsift
