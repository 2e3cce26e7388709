#pragma once

#include <optional>

#include "server/message.h"

namespace chainsift {

// Who may ask. A page on another site must get nothing, though it runs in the analyst's browser.
class Guard {
 public:
  // `listening_on` is the server's own address, and `names` are other names that it goes by.
  // Throws UsageError for a short token, and for an address beyond loopback with none.
  Guard(const std::string& listening_on, std::string token, std::vector<std::string> names);

  // None for a request that may go ahead.
  std::optional<Response> refusal(const Request& request) const;

 private:
  bool knows_host(std::string_view host) const;

  bool loopback_only_;
  std::string token_;
  std::vector<std::string> names_;
};

}  // namespace chainsift
