#pragma once

#include <cstddef>
#include <functional>

namespace chainsift {

// Runs job(0) to job(count - 1) at once, each with its share of the threads. Libraries that would
// wait at a barrier thousands of times a second scale better so, above all on a busy machine.
void side_by_side(size_t count, const std::function<void(size_t)>& job);

}  // namespace chainsift
