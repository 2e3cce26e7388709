#pragma once

#include <functional>
#include <memory>

#include "server/guard.h"

namespace chainsift {

// Carries requests that the guard lets through to `answer`, on many threads.
class HttpServer {
 public:
  using Answer = std::function<Response(const Request&)>;

  // Takes the port at once, so that one in use fails early. With 0 it takes any free one.
  HttpServer(const std::string& host, int port, Guard guard);
  ~HttpServer();

  int port() const;
  // Until another thread calls stop().
  void run(Answer answer);
  // Waits for run() to have started.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace chainsift
