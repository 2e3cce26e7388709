#include "base/side_by_side.h"

#include <tbb/task_arena.h>

#include <algorithm>

#include "base/parallel.h"

namespace chainsift {

void side_by_side(size_t count, const std::function<void(size_t)>& job) {
  const int share = std::max<int>(1, thread_count() / std::max<size_t>(count, 1));
  parallel_for(count, 1, [&](size_t index, size_t /*end*/) {
    tbb::task_arena(share).execute([&] { job(index); });
  });
}

}  // namespace chainsift
