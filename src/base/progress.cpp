#include "base/progress.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/caller.h"

namespace chainsift {
namespace {

std::mutex mutex;
Reporter* current = nullptr;
std::set<std::string, std::less<>> notes_given;

}  // namespace

void set_reporter(Reporter* reporter) {
  const std::scoped_lock lock(mutex);
  current = reporter;
  notes_given.clear();
}

void note(std::string_view text) {
  if (Caller* caller = current_caller()) return caller->hear(text, false);
  const std::scoped_lock lock(mutex);
  if (current != nullptr && notes_given.emplace(text).second) current->note(text);
}

Progress::Progress(std::string task, size_t total)
    : task_(std::move(task)), total_(std::max<size_t>(total, 1)) {
  const std::scoped_lock lock(mutex);
  if (current != nullptr) current->started(task_);
}

Progress::~Progress() {
  const std::scoped_lock lock(mutex);
  if (current != nullptr) current->finished();
}

void Progress::advance(size_t steps) {
  stop_if_interrupted();
  const size_t before = done_.fetch_add(steps);
  const size_t percent = std::min<size_t>((before + steps) * 100 / total_, 100);
  if (percent == before * 100 / total_) return;
  const std::scoped_lock lock(mutex);
  if (current != nullptr) current->progress(task_, static_cast<double>(percent) / 100);
}

}  // namespace chainsift
