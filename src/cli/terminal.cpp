#include "cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace chainsift {

Terminal::Terminal() : interactive_(::isatty(STDERR_FILENO) != 0) { set_reporter(this); }

Terminal::~Terminal() { set_reporter(nullptr); }

void Terminal::note(std::string_view text) {
  wipe();
  std::fputs(fmt::format("{}\n", text).c_str(), stderr);
}

void Terminal::started(std::string_view task) {
  tasks_.emplace_back(task, 0);
  draw();
}

void Terminal::progress(std::string_view task, double share_done) {
  for (auto& [name, share] : tasks_) {
    if (name == task) share = share_done;
  }
  draw();
}

void Terminal::finished() {
  if (!tasks_.empty()) tasks_.pop_back();
  if (tasks_.empty()) wipe();
}

void Terminal::draw() {
  const auto now = std::chrono::steady_clock::now();
  if (!interactive_ || now - last_drawn_ < std::chrono::milliseconds(100)) return;
  std::string line;
  for (const auto& [name, share] : tasks_) {
    line += fmt::format("{}{} {:.0f}%", line.empty() ? "" : " > ", name, 100 * share);
  }
  winsize window{};
  ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  line.resize(std::min<size_t>(line.size(), window.ws_col > 1 ? window.ws_col - 1 : 79));
  std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr);
  drawn_ = true;
  last_drawn_ = now;
}

void Terminal::wipe() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

}  // namespace chainsift
