#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace chainsift {

using UrlQuery = std::vector<std::pair<std::string, std::string>>;

// A service's URL. Any part of it may be a key, so messages call the service by its name alone.
class Endpoint {
 public:
  // The name reads as in "the node". Throws UsageError unless the URL is http or https.
  Endpoint(std::string name, const std::string& url);

  const std::string& name() const { return name_; }
  bool is_loopback() const { return loopback_; }
  // The value of one of the URL's own parameters, or nothing.
  std::string parameter(std::string_view name) const;
  // With those parameters added that the URL lacks. For requests only.
  std::string url(const UrlQuery& query = {}) const;

  // A key that is sent beside the URL.
  void add_secret(std::string_view secret);
  // What the service said, fit for a message: short, printable, and with no piece of a secret.
  std::string quote(std::string_view said) const;
  // Whether the text holds a whole key.
  bool is_revealed_by(std::string_view text) const;

 private:
  std::string name_;
  std::string url_;
  bool loopback_ = false;
  UrlQuery query_;
  std::vector<std::string> secrets_;  // In lower case.
};

// The text with each URL in it hidden.
std::string without_urls(std::string_view text);

}  // namespace chainsift
