#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ingest/services/endpoint.h"
#include "ingest/services/patience.h"

namespace chainsift {

struct HttpReply {
  int status = 0;         // 0 when no whole reply came.
  std::string body;       // May echo a key: show it only through Endpoint::quote.
  std::string problem;    // Empty for a status of 2xx. Safe to show.
  bool may_pass = false;  // The same request may succeed later.
  bool too_large = false;
  Seconds retry_after{};

  bool ok() const { return problem.empty(); }
  // Throws the problem, if there is one, as Unavailable or as Error.
  void check() const;
};

// Requests to one endpoint, one at a time, over a connection that is kept. It neither retries nor
// follows redirects, which would take a key elsewhere. It throws only Cancelled.
class HttpClient {
 public:
  static constexpr size_t kLargestReply = size_t{512} << 20;

  HttpClient(Endpoint endpoint, Patience patience, size_t largest_reply = kLargestReply);
  ~HttpClient();

  HttpReply get(const UrlQuery& query);
  HttpReply post(std::string_view json);

  const Endpoint& endpoint() const { return endpoint_; }
  const Patience& patience() const { return patience_; }

 private:
  struct Handles;
  HttpReply send(const std::string& url);

  Endpoint endpoint_;
  Patience patience_;
  size_t largest_reply_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace chainsift
