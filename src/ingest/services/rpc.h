#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ingest/files/tree.h"
#include "ingest/services/http_client.h"

namespace chainsift {

// A value of a reply, which it keeps alive.
using JsonValue = std::shared_ptr<const Node>;

struct RpcCall {
  std::string_view method;
  std::string params = "[]";
};

// Why a node gave no result.
enum class RpcFault : uint8_t {
  kNone,
  kNotFound,  // Null, or words to that effect. The node may be behind.
  kContract,  // The code that eth_call ran failed.
  kNoMethod,
  kPruned,
  kRefused,
  kBusy,  // This and the next are dealt with by asking again.
  kTooLarge,
};

struct RpcAnswer {
  JsonValue result;
  RpcFault fault = RpcFault::kNone;
  std::string problem;  // Safe to show.
};

// JSON-RPC over HTTP, in batches as large as the server turns out to take.
class Rpc {
 public:
  Rpc(Endpoint endpoint, Patience patience, size_t batch);

  // An answer for each call, in order. Throws Unavailable when the server stays down or busy.
  std::vector<RpcAnswer> ask(std::span<const RpcCall> calls);
  RpcAnswer ask(const RpcCall& call) { return ask(std::span(&call, 1)).front(); }

  const HttpClient& http() const { return http_; }
  size_t bytes_received() const { return bytes_received_; }

 private:
  // Returns how long the server asked to be left alone.
  Seconds exchange(std::span<const RpcCall> calls, std::span<const size_t> ids,
                   std::span<RpcAnswer> answers);

  HttpClient http_;
  size_t largest_batch_;
  size_t batch_;
  size_t bytes_received_ = 0;
};

}  // namespace chainsift
