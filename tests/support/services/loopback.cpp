#include "support/services/loopback.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 256  // As the review server has it, since a test may link both.
#include <httplib.h>

#include "base/error.h"

namespace chainsift {

struct LoopbackServer::State {
  httplib::Server server;
  std::mutex mutex;
  int port = 0;
  std::jthread thread;
};

LoopbackServer::LoopbackServer(Handler handler) : state_(std::make_unique<State>()) {
  const auto answer = [state = state_.get(), handler = std::move(handler)](
                          const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(state->mutex);
    const LoopbackReply reply =
        handler({request.target, {request.params.begin(), request.params.end()}, request.body});
    response.status = reply.status;
    for (const auto& [name, value] : reply.headers) response.set_header(name, value);
    if (!reply.cut) return response.set_content(reply.body, "application/json");
    response.set_content_provider(reply.body.size(), "application/json",
                                  [body = reply.body](size_t, size_t, httplib::DataSink& sink) {
                                    sink.write(body.data(), body.size() / 2);
                                    return false;
                                  });
  };
  httplib::Server& server = state_->server;
  server.Get(".*", answer).Post(".*", answer).set_tcp_nodelay(true);
  server.set_socket_options(
      [](socket_t) {});  // The default would let another server share the port.
  state_->port = server.bind_to_any_port("127.0.0.1");
  if (state_->port < 0) fail("cannot listen on loopback");
  state_->thread = std::jthread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

LoopbackServer::~LoopbackServer() { state_->server.stop(); }

std::string LoopbackServer::url() const { return fmt::format("http://127.0.0.1:{}", state_->port); }

}  // namespace chainsift
