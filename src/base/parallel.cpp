#include "base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "base/caller.h"

namespace chainsift {

namespace {
thread_local bool works_alone = false;
}  // namespace

void set_thread_count(int threads) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (threads > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

int thread_count() {
  if (works_alone) return 1;
  const auto allowed =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<int>(allowed), tbb::this_task_arena::max_concurrency());
}

void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  if (count == 0) return;
  stop_if_interrupted();
  if (count <= grain) return body(0, count);
  Caller* const caller = current_caller();
  if (works_alone) {
    for (size_t begin = 0; begin < count; begin += grain)
      body(begin, std::min(count, begin + grain));
    return;
  }
  // Isolation keeps a waiting thread from starting other work over its thread-local scratch.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, piece_count(count, grain), [&](size_t piece) {
      const WorkingFor working(caller);
      stop_if_interrupted();
      body(piece * grain, std::min(count, (piece + 1) * grain));
    });
  });
}

void parallel_tasks(size_t count, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0;
  parallel_for(std::min<size_t>(count, thread_count()), 1, [&](size_t, size_t) {
    const bool before = std::exchange(works_alone, true);
    try {
      for (size_t i = 0; (i = next++) < count;) task(i);
    } catch (...) {
      next = count;
      works_alone = before;
      throw;
    }
    works_alone = before;
  });
}

}  // namespace chainsift
