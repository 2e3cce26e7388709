#include "ingest/services/token_calls.h"

#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>
#include <simdjson.h>

#include <algorithm>

#include "base/progress.h"

namespace chainsift {
namespace {

constexpr std::string_view kDecimalsSelector = "0x313ce567";
constexpr std::string_view kSymbolSelector = "0x95d89b41";
constexpr std::string_view kNobody = "0x0000000000000000000000000000000000000000";
constexpr size_t kWord = 32;

// At the latest block, since few nodes keep old states. The gas ends a contract that loops.
RpcCall call_of(std::string_view contract, std::string_view selector) {
  return {"eth_call", fmt::format(R"([{{"to":"{}","data":"{}","gas":"0xf4240"}},"latest"])",
                                  contract, selector)};
}

std::string bytes_of(const RpcAnswer& answer) {
  std::string bytes;
  const bool is_hex =
      answer.result && absl::HexStringToBytes(absl::StripPrefix(answer.result->text, "0x"), &bytes);
  return is_hex ? bytes : "";
}

// The word at this place, if it is under 256.
std::optional<int> small_word(std::string_view bytes, size_t place) {
  const size_t last = (place + 1) * kWord - 1;
  if (bytes.size() <= last || bytes.find_first_not_of('\0', place * kWord) < last) return {};
  return static_cast<uint8_t>(bytes[last]);
}

// A string, or in early tokens one padded word.
std::string symbol_in(std::string_view bytes) {
  std::string_view text = bytes.size() == kWord ? bytes : "";
  if (const auto size = small_word(bytes, 1)) text = bytes.substr(2 * kWord, *size);
  text = text.substr(0, text.find('\0'));
  return simdjson::validate_utf8(text) ? std::string(text) : "";
}

// An error in unknown words is the contract's if it comes again while a call of no code works.
RpcAnswer confirmed(Rpc& rpc, const RpcCall& call) {
  const std::array calls = {call, call_of(kNobody, "0x")};
  std::vector<RpcAnswer> answers = rpc.ask(calls);
  if (!answers[0].result && !answers[1].result) throw Unavailable(answers[1].problem);
  return std::move(answers[0]);
}

}  // namespace

void settle_by_calls(Rpc& rpc, const std::vector<std::string>& contracts, TokenScales& scales) {
  const Endpoint& endpoint = rpc.http().endpoint();
  std::vector<RpcCall> calls;
  for (const std::string& contract : contracts) {
    calls.push_back(call_of(contract, kDecimalsSelector));
    calls.push_back(call_of(contract, kSymbolSelector));
  }
  std::vector<RpcAnswer> answers = rpc.ask(calls);
  for (size_t i = 0; i < contracts.size(); ++i) {
    RpcAnswer& decimals = answers[2 * i];
    if (decimals.fault == RpcFault::kNoMethod) {
      note("The node does not run eth_call, so new tokens are counted in base units.");
    } else if (!decimals.result && decimals.fault != RpcFault::kContract) {
      decimals = confirmed(rpc, calls[2 * i]);
    }
    const std::string symbol = symbol_in(bytes_of(answers[2 * i + 1]));
    scales.settle(contracts[i], small_word(bytes_of(decimals), 0),
                  endpoint.is_revealed_by(symbol) ? "" : symbol);
  }
}

}  // namespace chainsift
