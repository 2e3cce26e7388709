#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace chainsift {

// Ascending, on one thread, and several times as fast as std::sort.
void sort_keys(std::span<uint32_t> keys);
void sort_keys(std::span<uint64_t> keys);
void sort_keys(std::span<double> keys);

// The positions of the keys, from the smallest key's to the largest's. Equal keys come in any
// order.
std::vector<uint32_t> order_of(std::span<const uint64_t> keys);

}  // namespace chainsift
