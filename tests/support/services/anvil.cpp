#include "support/services/anvil.h"

#include <cmath>
#include <filesystem>

#include "base/file.h"
#include "base/random.h"
#include "ingest/services/http_client.h"

namespace chainsift {
namespace {

// npm installs the one package that is built for this machine.
std::string anvil_program() {
  for (const auto& package : std::filesystem::directory_iterator(CHAINSIFT_FOUNDRY)) {
    if (std::filesystem::exists(package.path() / "bin/anvil")) return package.path() / "bin/anvil";
  }
  fail("anvil is not installed in {}", CHAINSIFT_FOUNDRY);
}

std::string word_of(const std::string& address) {
  return fmt::format("{:0>64}", address.substr(2));
}

}  // namespace

std::string test_address(uint64_t number) {
  return fmt::format("0x{:016x}{:016x}{:08x}", mix(number + 1), mix(~number),
                     mix(mix(number + 1)) >> 32);
}

Anvil::Anvil() : http_(std::make_unique<HttpClient>(Endpoint("anvil", url()), Patience())) {
  start();
  set_code(kReverter, "5f5ffd");                 // revert(0, 0)
  set_code(kForwarder, "5f5f5f5f345f355af100");  // call(gas, calldata[0], callvalue, 0, 0, 0, 0)
  set_token(kToken, 6);
}

Anvil::~Anvil() = default;

void Anvil::start() {
  const std::string log = scratch_.path("log");
  process_.emplace(
      std::vector<std::string>{anvil_program(), "--host", "127.0.0.1", "--port",
                               std::to_string(port_.number()), "--quiet", "--accounts", "1",
                               "--auto-impersonate", "--disable-block-gas-limit", "--order", "fifo",
                               "--timestamp", "1700000000", "--state", scratch_.path("state.json"),
                               "--cache-path", scratch_.path("cache")},
      log, log);
  wait_until("anvil answers", [&] {
    if (!process_->running()) fail("anvil ended: {}", read_file(log));
    return http_->post(R"({"jsonrpc":"2.0","id":1,"method":"eth_chainId","params":[]})").ok();
  });
}

void Anvil::stop() { process_->stop(SIGTERM); }

nlohmann::json Anvil::call(const std::string& method, const nlohmann::json& params) {
  const nlohmann::json request = {
      {"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}};
  const HttpReply reply = http_->post(request.dump());
  reply.check();
  const nlohmann::json answer = nlohmann::json::parse(reply.body);
  if (answer.contains("error")) fail("anvil refused {}: {}", method, answer["error"].dump());
  return answer["result"];
}

std::string Anvil::send(const std::string& from, const std::string& to, double coins,
                        const std::string& data) {
  if (funded_.insert(from).second) call("anvil_setBalance", {from, "0x" + std::string(24, 'f')});
  const auto wei = static_cast<__uint128_t>(std::llround(coins * 1e9)) * 1'000'000'000;
  nlohmann::json transaction = {
      {"from", from}, {"value", fmt::format("{:#x}", wei)}, {"data", data}, {"gas", "0xf4240"}};
  if (!to.empty()) transaction["to"] = to;
  std::string hash = call("eth_sendTransaction", nlohmann::json::array({transaction}));
  if (call("anvil_getAutomine")) {
    wait_until("it is mined", [&] { return !call("eth_getTransactionReceipt", {hash}).is_null(); });
  }
  return hash;
}

std::string Anvil::send_reverted(const std::string& from, double coins) {
  return send(from, kReverter, coins);
}

std::string Anvil::send_forwarded(const std::string& from, const std::string& to, double coins) {
  return send(from, kForwarder, coins, "0x" + word_of(to));
}

std::string Anvil::send_token(const std::string& from, const std::string& to, double tokens,
                              const std::string& token) {
  return send(from, token, 0,
              fmt::format("0xa9059cbb{}{:064x}", word_of(to), std::llround(tokens * 1e6)));
}

void Anvil::set_code(const std::string& address, const std::string& code) {
  call("anvil_setCode", {address, "0x" + code});
}

void Anvil::set_token(const std::string& address, std::optional<int> decimals) {
  // Each branch is padded to a known place.
  const std::string dispatch =
      "5f3560e01c"            // The selector.
      "8063313ce56714605057"  // decimals() is at 0x50,
      "6395d89b4114606057"    // symbol() at 0x60.
      "6024355f5260043533"    // Anything else logs Transfer(caller, calldata[4], calldata[36]).
      "7fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef60205fa300";
  const std::string give_decimals =
      decimals ? fmt::format("5b60{:02x}5f5260205ff3", *decimals) : "5b5f5ffd";
  const std::string give_symbol = "5b60205f52630354535460235260605ff3";
  set_code(address, fmt::format("{:0<160}{:0<32}{}", dispatch, give_decimals, give_symbol));
}

void Anvil::hold(bool held) { call("evm_setAutomine", {!held}); }

void Anvil::mine(uint64_t blocks) { call("anvil_mine", {blocks}); }

void Anvil::pass_time(uint64_t seconds) { call("evm_increaseTime", {seconds}); }

uint32_t Anvil::latest() {
  return std::stoul(call("eth_blockNumber").get<std::string>(), nullptr, 16);
}

void Anvil::reorg(uint32_t depth) { call("anvil_reorg", {depth, nlohmann::json::array()}); }

}  // namespace chainsift
