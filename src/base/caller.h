#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <string_view>

namespace chainsift {

// One of several callers in a process, such as a Python thread. It gets the notes of its own work
// in place of the Reporter, and can stop that work.
class Caller {
 public:
  virtual ~Caller() = default;
  // Called from any thread. Narration only tells how the work went.
  virtual void hear(std::string_view text, bool narration) = 0;

  std::atomic<bool> interrupted = false;
};

// No Error, so that nothing takes it for bad input.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// While it lasts, this thread works for `caller`, which may be null. parallel_for hands that on.
class WorkingFor {
 public:
  explicit WorkingFor(Caller* caller);
  ~WorkingFor();
  WorkingFor(const WorkingFor&) = delete;
  WorkingFor& operator=(const WorkingFor&) = delete;

 private:
  Caller* before_;
};

Caller* current_caller();

// Throws Interrupted once the caller has asked. parallel_for calls it before each piece; so must
// any other loop that can run for long.
void stop_if_interrupted();

// A note that needs no attention, such as how much was read.
void narrate(std::string_view text);

// Runs `work` on at most that many threads, leaving other callers theirs. 0 means no limit.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace chainsift
