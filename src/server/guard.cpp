#include "server/guard.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <arpa/inet.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "base/error.h"

namespace chainsift {
namespace {

constexpr size_t kShortestToken = 16;

enum class Place : uint8_t { kLoopback, kOtherAddress, kName };

Place place_of(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) {
    return ntohl(four.s_addr) >> 24 == 127 ? Place::kLoopback : Place::kOtherAddress;
  }
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&six) ? Place::kLoopback : Place::kOtherAddress;
  }
  return absl::EqualsIgnoreCase(host, "localhost") ? Place::kLoopback : Place::kName;
}

// The port is not checked, since a tunnel or proxy changes it.
std::string without_port(std::string_view host) {
  const size_t colon = host.rfind(':');
  if (colon != std::string_view::npos &&
      std::ranges::all_of(host.substr(colon + 1), absl::ascii_isdigit)) {
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return std::string(host);
}

bool bears(std::string_view authorization, std::string_view token) {
  constexpr std::string_view kScheme = "Bearer ";
  return absl::StartsWithIgnoreCase(authorization, kScheme) &&
         authorization.size() == kScheme.size() + token.size() &&
         CRYPTO_memcmp(authorization.data() + kScheme.size(), token.data(), token.size()) == 0;
}

}  // namespace

Guard::Guard(const std::string& listening_on, std::string token, std::vector<std::string> names)
    : loopback_only_(place_of(listening_on) == Place::kLoopback),
      token_(std::move(token)),
      names_(std::move(names)) {
  if (token_.empty() && (!loopback_only_ || !names_.empty())) {
    fail<UsageError>(
        "a server that others can reach needs a token. Put one in a file and give "
        "--access-token-file, or set CHAINSIFT_ACCESS_TOKEN");
  }
  if (!token_.empty() &&
      (token_.size() < kShortestToken || !std::ranges::all_of(token_, absl::ascii_isgraph))) {
    fail<UsageError>("the token must be at least {} letters, digits or signs, with no spaces",
                     kShortestToken);
  }
  names_.push_back(listening_on);
}

// Another site can point its own name at this server, but cannot make a browser send an address or
// one of our names as the host.
bool Guard::knows_host(std::string_view host) const {
  const std::string name = without_port(host);
  const Place place = place_of(name);
  return place == Place::kLoopback || (place == Place::kOtherAddress && !loopback_only_) ||
         std::ranges::any_of(names_,
                             [&](const auto& own) { return absl::EqualsIgnoreCase(own, name); });
}

std::optional<Response> Guard::refusal(const Request& request) const {
  if (request.host.empty() || !knows_host(request.host)) {
    return error_response(403, "this server does not go by that Host; see --allow-host");
  }
  const bool own_origin = request.origin.empty() ||
                          absl::EqualsIgnoreCase(request.origin, "http://" + request.host) ||
                          absl::EqualsIgnoreCase(request.origin, "https://" + request.host);
  // A link from another site may open the page, which holds no data.
  if (!own_origin || (request.is_for_api() && request.fetch_site.ends_with("-site"))) {
    return error_response(403, "requests from other sites are refused");
  }
  if (request.is_for_api() && !token_.empty() && !bears(request.authorization, token_)) {
    return error_response(401, "give the server's token, as 'Authorization: Bearer TOKEN'");
  }
  if (request.method == "POST" &&
      !absl::StartsWithIgnoreCase(request.content_type, "application/json")) {
    return error_response(415, "send application/json");
  }
  return std::nullopt;
}

}  // namespace chainsift
