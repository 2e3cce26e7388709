#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

namespace chainsift {

// How a front shows what the library has to say. Calls come one at a time.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void note(std::string_view text) = 0;
  // Tasks nest: `finished` ends the latest one.
  virtual void started(std::string_view task) = 0;
  virtual void progress(std::string_view task, double share_done) = 0;
  virtual void finished() = 0;
};

// With no reporter, which is how it starts, the library is silent.
void set_reporter(Reporter* reporter);

// Something that the user should know about this run. The same note is given only once.
void note(std::string_view text);

// A long task. Any thread may advance it.
class Progress {
 public:
  Progress(std::string task, size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(size_t steps = 1);

 private:
  std::string task_;
  size_t total_;
  std::atomic<size_t> done_ = 0;
};

}  // namespace chainsift
