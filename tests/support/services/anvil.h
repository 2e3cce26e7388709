#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>

#include "support/files.h"
#include "support/services/child.h"

namespace chainsift {

class HttpClient;

// A made-up address, unlike any other number's.
std::string test_address(uint64_t number);

// A real node on loopback, of chain 31337. Each transaction is mined at once, in a block of its
// own, unless `hold` was called. `finalized` is 64 behind the latest block. Any address can send,
// and is given coins to do so without a transfer. Amounts are in whole coins or tokens.
class Anvil {
 public:
  Anvil();
  ~Anvil();

  std::string url() const { return port_.url(); }
  // Throws Error if the node refuses.
  nlohmann::json call(const std::string& method,
                      const nlohmann::json& params = nlohmann::json::array());

  // These return the transaction's hash. With an empty `to`, `data` is the code of a creation.
  std::string send(const std::string& from, const std::string& to, double coins,
                   const std::string& data = "0x");
  std::string send_reverted(const std::string& from, double coins);
  // A transaction to kForwarder, and an internal transfer from there to `to`.
  std::string send_forwarded(const std::string& from, const std::string& to, double coins);
  // A transaction of no value to kToken, and its event.
  std::string send_token(const std::string& from, const std::string& to, double tokens,
                         const std::string& token = kToken);

  // Hex, without "0x".
  void set_code(const std::string& address, const std::string& code);
  // A token that logs any transfer that it is asked for, whose symbol is "TST". With no decimals,
  // asking for them reverts.
  void set_token(const std::string& address, std::optional<int> decimals);

  // From now on transactions wait for `mine`, or no longer.
  void hold(bool held = true);
  void mine(uint64_t blocks = 1);
  // The next block is this much later.
  void pass_time(uint64_t seconds);
  uint32_t latest();
  // Replaces the last blocks with as many empty ones.
  void reorg(uint32_t depth);

  // The node comes back on the same port with the same chain.
  void stop();
  void start();

  static inline const std::string kReverter = test_address(0xdead01);
  static inline const std::string kForwarder = test_address(0xdead02);
  static inline const std::string kToken = test_address(0xdead03);  // Has 6 decimals.

 private:
  Scratch scratch_;
  ReservedPort port_;
  std::unique_ptr<HttpClient> http_;
  std::optional<Child> process_;
  std::set<std::string> funded_;
};

}  // namespace chainsift
