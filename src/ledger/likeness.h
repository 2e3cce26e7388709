#pragma once

#include <cstdint>
#include <string_view>

namespace chainsift {

// A digest of the few first and last characters that any two look-alikes share. It is 0 for an id
// too short to be abbreviated, and the same in every release.
uint32_t look_of(std::string_view canonical);

// How many bits of luck it takes for two addresses to begin and end as alike as these do.
int likeness(std::string_view first, std::string_view second);

// The likeness that chance all but never gives among the counterparties of so many transfers.
int telling_likeness(uint64_t transfers);

}  // namespace chainsift
