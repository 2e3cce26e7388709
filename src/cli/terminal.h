#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/progress.h"

namespace chainsift {

// Notes go to standard error. Progress goes there too, but only on a terminal, on one line that
// is wiped afterwards.
class Terminal : public Reporter {
 public:
  Terminal();
  ~Terminal() override;
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  void note(std::string_view text) override;
  void started(std::string_view task) override;
  void progress(std::string_view task, double share_done) override;
  void finished() override;

 private:
  void draw();
  void wipe();

  bool interactive_;
  bool drawn_ = false;
  std::vector<std::pair<std::string, double>> tasks_;  // Outermost first.
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace chainsift
