#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <string>
#include <vector>

namespace chainsift {

// A process that ends, at the latest, with this object or the thread that made it.
class Child {
 public:
  // Standard output and error are appended to these files.
  Child(const std::vector<std::string>& arguments, const std::string& out, const std::string& err);
  ~Child() { stop(SIGKILL); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool running();
  // Sends the signal, if it is not 0, and waits. Returns the status as a shell would give it.
  int stop(int signal);

 private:
  bool reap(int flags);

  pid_t id_;
  int status_ = -1;
};

// Polls, and throws Error if `what` has not come about within a minute.
void wait_until(const std::string& what, const std::function<bool()>& holds);

// A loopback port that nothing else can be given, and that refuses connections until a server that
// sets SO_REUSEADDR listens on it.
class ReservedPort {
 public:
  ReservedPort();
  ~ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;

  int number() const { return number_; }
  std::string url() const { return "http://127.0.0.1:" + std::to_string(number_); }

 private:
  int socket_;
  int number_;
};

}  // namespace chainsift
