#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace chainsift {

struct LoopbackRequest {
  std::string target;  // The path and the query, as they were sent.
  std::map<std::string, std::string> query;
  std::string body;
};

struct LoopbackReply {
  std::string body;
  int status = 200;
  std::map<std::string, std::string> headers;
  bool cut = false;  // The connection ends halfway through the body.
};

// An HTTP server on a free port of 127.0.0.1. It calls the handler for one request at a time.
class LoopbackServer {
 public:
  using Handler = std::function<LoopbackReply(const LoopbackRequest&)>;

  explicit LoopbackServer(Handler handler);
  ~LoopbackServer();

  // With no slash at its end.
  std::string url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace chainsift
