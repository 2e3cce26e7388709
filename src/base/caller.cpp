#include "base/caller.h"

#include <tbb/task_arena.h>

#include <utility>

#include "base/parallel.h"
#include "base/progress.h"

namespace chainsift {
namespace {

thread_local Caller* current = nullptr;

}  // namespace

WorkingFor::WorkingFor(Caller* caller) : before_(std::exchange(current, caller)) {}

WorkingFor::~WorkingFor() { current = before_; }

Caller* current_caller() { return current; }

void stop_if_interrupted() {
  if (current != nullptr && current->interrupted) throw Interrupted();
}

void narrate(std::string_view text) { current != nullptr ? current->hear(text, true) : note(text); }

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0 || threads >= thread_count()) return work();
  tbb::task_arena(threads).execute(work);
}

}  // namespace chainsift
