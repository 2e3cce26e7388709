// The only file that includes cpp-httplib, which is slow to compile.

#include "server/http.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 256
#include <httplib.h>

#include <absl/strings/str_split.h>

#include "base/error.h"

namespace chainsift {
namespace {

constexpr size_t kLargestBody = 16 << 10;
// A connection holds its thread for as long as it stays open.
constexpr size_t kThreads = 64;
constexpr size_t kMostWaiting = 1024;

Request request_of(const httplib::Request& raw) {
  Request request{.method = raw.method == "HEAD" ? "GET" : raw.method,
                  .query = {raw.params.begin(), raw.params.end()},
                  .body = raw.body,
                  .host = raw.get_header_value("Host"),
                  .origin = raw.get_header_value("Origin"),
                  .fetch_site = raw.get_header_value("Sec-Fetch-Site"),
                  .authorization = raw.get_header_value("Authorization"),
                  .content_type = raw.get_header_value("Content-Type")};
  // Split before decoding, since an account's name may have a slash in it.
  const std::string path = raw.target.substr(0, raw.target.find('?'));
  for (const std::string_view part : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    request.path.push_back(httplib::decode_path_component(std::string(part)));
  }
  return request;
}

void send(Response response, httplib::Response& raw) {
  raw.status = response.status;
  raw.set_content(std::move(response.body), response.type);
  if (response.status == 401) raw.set_header("WWW-Authenticate", "Bearer");
  if (!response.file_name.empty()) {
    raw.set_header("Content-Disposition", "attachment; filename=" + response.file_name);
  }
}

}  // namespace

struct HttpServer::State {
  Guard guard;
  httplib::Server server;
  int port = 0;
};

HttpServer::HttpServer(const std::string& host, int port, Guard guard)
    : state_(new State{std::move(guard)}) {
  httplib::Server& server = state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads, kThreads, kMostWaiting); };
  server.set_tcp_nodelay(true).set_keep_alive_max_count(10'000).set_payload_max_length(
      kLargestBody);
  // The library's default, SO_REUSEPORT, would let two servers share a port unawares.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
  state_->port = port == 0                         ? server.bind_to_any_port(host)
                 : server.bind_to_port(host, port) ? port
                                                   : -1;
  if (state_->port < 0) {
    fail("cannot listen on {}, port {}. If it is in use, give another --port", host, port);
  }
}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return state_->port; }

void HttpServer::run(Answer answer) {
  using Handling = httplib::Server::HandlerResponse;
  const auto respond = [&](const Request& request, httplib::Response& raw) {
    try {
      send(answer(request), raw);
    } catch (const std::exception& error) {
      send(error_response(500, error.what()), raw);
    }
  };
  httplib::Server& server = state_->server;
  // This comes before a body is read. Only a verdict has one.
  server.set_pre_routing_handler([&](const httplib::Request& in, httplib::Response& out) {
    const Request request = request_of(in);
    if (std::optional<Response> refusal = state_->guard.refusal(request)) {
      send(*std::move(refusal), out);
    } else if (in.method == "POST" && in.path == "/api/verdicts") {
      return Handling::Unhandled;
    } else {
      respond(request, out);
    }
    return Handling::Handled;
  });
  server.Post("/api/verdicts", [&](const httplib::Request& in, httplib::Response& out) {
    respond(request_of(in), out);
  });
  server.set_error_handler([](const httplib::Request&, httplib::Response& out) {
    if (out.body.empty())
      send(error_response(out.status, httplib::status_message(out.status)), out);
  });
  if (!server.listen_after_bind()) fail("the server stopped accepting connections");
}

void HttpServer::stop() {
  state_->server.wait_until_ready();
  state_->server.stop();
}

}  // namespace chainsift
