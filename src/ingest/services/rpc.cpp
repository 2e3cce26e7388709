#include "ingest/services/rpc.h"

#include <numeric>

#include "ingest/cells.h"
#include "ingest/services/wording.h"

namespace chainsift {
namespace {

RpcFault fault_of(std::string_view code, std::string_view message) {
  using enum RpcFault;
  // First, since a contract chooses the words that follow "reverted".
  if (code == "3" || mentions(message, {"revert", "evm error", "vm execution", "opcode",
                                        "out of gas", "invalid jump", "stack underflow"})) {
    return kContract;
  }
  if (code == "-32601") return kNoMethod;
  if (code == "4444" || mentions(message, {"pruned", "historical state", "missing trie"})) {
    return kPruned;
  }
  if (code == "429" || says_busy(message) || mentions(message, {"crashed"})) return kBusy;
  if (code == "-32003" || mentions(message, {"batch", "too large", "too big", "response size"})) {
    return kTooLarge;
  }
  if (mentions(message, {"method", "not supported", "unsupported", "not enabled", "disabled"}))
    return kNoMethod;
  if (code == "-39001" || mentions(message, {"not found", "unknown block"})) return kNotFound;
  return code == "-32005" || code == "-32603" ? kBusy : kRefused;
}

RpcAnswer answer_in(const Node& item, const JsonValue& owner, std::string_view method,
                    const Endpoint& endpoint) {
  if (const Node* error = item.find("error"); error != nullptr && error->type != Node::kNull) {
    const std::string_view message =
        error->type == Node::kScalar ? error->text : error->text_of("message");
    return {nullptr, fault_of(error->text_of("code"), message),
            fmt::format("{} refused {}: {}", endpoint.name(), method, endpoint.quote(message))};
  }
  const Node* result = item.find("result");
  if (result != nullptr && result->type != Node::kNull) return {JsonValue(owner, result)};
  return {nullptr, RpcFault::kNotFound,
          fmt::format("{} found nothing for {}", endpoint.name(), method)};
}

// A lone call goes bare, since some servers take no batches.
std::string request_of(std::span<const RpcCall> calls, std::span<const size_t> ids) {
  std::string body;
  for (const size_t id : ids) {
    fmt::format_to(std::back_inserter(body),
                   R"({}{{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})",
                   body.empty() ? "" : ",", id, calls[id].method, calls[id].params);
  }
  return ids.size() == 1 ? body : "[" + body + "]";
}

// What a reply means for the calls that it does not answer.
RpcAnswer answer_of_transport(const HttpReply& reply, bool parsed, const std::string& name) {
  using enum RpcFault;
  if (!reply.ok()) {
    return {nullptr,
            reply.too_large  ? kTooLarge
            : reply.may_pass ? kBusy
                             : kRefused,
            reply.problem};
  }
  if (parsed) return {nullptr, kBusy, name + " left a call unanswered"};
  return {nullptr, kBusy, name + " sent a reply that is not whole JSON"};
}

}  // namespace

Rpc::Rpc(Endpoint endpoint, Patience patience, size_t batch)
    : http_(std::move(endpoint), std::move(patience)), largest_batch_(batch), batch_(batch) {}

Seconds Rpc::exchange(std::span<const RpcCall> calls, std::span<const size_t> ids,
                      std::span<RpcAnswer> answers) {
  const Endpoint& endpoint = http_.endpoint();
  HttpReply reply = http_.post(request_of(calls, ids));
  bytes_received_ += reply.body.size();
  const JsonValue root = parse_json(std::move(reply.body));
  std::vector<const Node*> items;
  if (root && root->type == Node::kObject) items.push_back(root.get());
  if (root && root->type == Node::kList) {
    for (const Node& item : *root) items.push_back(&item);
  }

  // One error may stand for a whole batch, with no id or with that of the first call.
  const bool one_error =
      items.size() == 1 && items[0]->find("error") != nullptr && (reply.ok() || !reply.may_pass);
  RpcAnswer rest = one_error ? answer_in(*items[0], root, calls[ids[0]].method, endpoint)
                             : answer_of_transport(reply, root != nullptr, endpoint.name());
  if (ids.size() > 1 && rest.fault != RpcFault::kBusy && reply.status != 401) {
    rest.fault = RpcFault::kTooLarge;
  }
  for (const size_t id : ids) answers[id] = rest;
  for (const Node* item : items) {
    const auto id = parse_count(item->text_of("id"));
    if (one_error || !id || !std::ranges::binary_search(ids, *id)) continue;
    RpcAnswer answer = answer_in(*item, root, calls[*id].method, endpoint);
    if (answer.result || !reply.may_pass) answers[*id] = std::move(answer);
  }
  return reply.retry_after;
}

std::vector<RpcAnswer> Rpc::ask(std::span<const RpcCall> calls) {
  std::vector<RpcAnswer> answers(calls.size());
  std::vector<size_t> open(calls.size());
  std::iota(open.begin(), open.end(), 0);
  Backoff backoff(http_.patience());
  while (!open.empty()) {
    const std::span<const size_t> ids = std::span(open).first(std::min(batch_, open.size()));
    const Seconds asked = exchange(calls, ids, answers);
    std::vector<size_t> again;
    const RpcAnswer* busy = nullptr;
    for (const size_t id : ids) {
      RpcAnswer& answer = answers[id];
      if (answer.fault == RpcFault::kTooLarge && ids.size() == 1) answer.fault = RpcFault::kRefused;
      if (answer.fault == RpcFault::kBusy) busy = &answer;
      if (answer.fault >= RpcFault::kBusy) again.push_back(id);
    }
    if (again.size() < ids.size()) backoff.reset();
    // Smaller batches also get past timeouts and limits on calls a second. Those pass, so they grow
    // again.
    if (!again.empty()) {
      batch_ = std::max<size_t>(ids.size() / 2, 1);
    } else if (ids.size() == batch_ && answers[ids[0]].result) {
      batch_ = std::min(largest_batch_, batch_ + batch_ / 8 + 1);
    }
    if (busy != nullptr) backoff.wait(busy->problem, asked);
    again.insert(again.end(), open.begin() + std::ssize(ids), open.end());
    open = std::move(again);
  }
  return answers;
}

}  // namespace chainsift
