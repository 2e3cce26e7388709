#pragma once

#include <cstddef>
#include <functional>

namespace chainsift {

// 0 means every core.
void set_thread_count(int threads);
int thread_count();

// Calls body(begin, end) for each piece [i * grain, (i + 1) * grain) of [0, count). The pieces do
// not depend on the number of threads, so sums that are kept by piece and added in order give the
// same bits everywhere. An exception reaches the caller.
void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

constexpr size_t piece_count(size_t count, size_t grain) { return (count + grain - 1) / grain; }

// Starts task(0), task(1) and so on in that order. Each stays on one thread, whatever parallel work
// it calls, so that its data stays in that core's cache.
void parallel_tasks(size_t count, const std::function<void(size_t)>& task);

}  // namespace chainsift
