#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace chainsift {

// Ascending, on one thread, and several times as fast as std::sort.
void sort_keys(std::span<uint32_t> keys);
void sort_keys(std::span<uint64_t> keys);
void sort_keys(std::span<double> keys);

}  // namespace chainsift
