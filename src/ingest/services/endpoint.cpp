#include "ingest/services/endpoint.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace chainsift {
namespace {

constexpr std::string_view kHidden = "[hidden]";
// Shorter parts of a URL are such as "v2" and "api".
constexpr size_t kShortestSecret = 4;
// Servers may echo only the start or the end of a key.
constexpr size_t kTellingPiece = 6;
constexpr size_t kShortestKey = 12;

using ParsedUrl = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::string taken(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

std::string part_of(const ParsedUrl& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  return taken(text);
}

std::string escaped(const std::string& text) {
  return taken(curl_easy_escape(nullptr, text.c_str(), 0));
}

std::string unescaped(const std::string& text) {
  return taken(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr));
}

}  // namespace

Endpoint::Endpoint(std::string name, const std::string& url) : name_(std::move(name)) {
  const ParsedUrl parsed(curl_url(), curl_url_cleanup);
  const bool valid = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
  const std::string scheme = part_of(parsed, CURLUPART_SCHEME);
  if (!valid || (scheme != "http" && scheme != "https")) {
    fail<UsageError>("the URL of {} must be a valid one that starts with http:// or https://",
                     name_);
  }
  curl_url_set(parsed.get(), CURLUPART_FRAGMENT, nullptr, 0);
  url_ = part_of(parsed, CURLUPART_URL);
  const std::string host = part_of(parsed, CURLUPART_HOST);
  loopback_ = host == "localhost" || host == "127.0.0.1" || host == "[::1]";

  const std::string user = part_of(parsed, CURLUPART_USER, CURLU_URLDECODE);
  const std::string password = part_of(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
  if (user.size() >= kShortestSecret) add_secret(user);
  add_secret(password);
  if (!user.empty() || !password.empty()) add_secret(absl::Base64Escape(user + ":" + password));

  std::vector<std::string> parts = absl::StrSplit(part_of(parsed, CURLUPART_PATH), '/');
  // Some providers give each customer a host of their own.
  if (std::ranges::count(host, '.') > 1) parts.push_back(host.substr(0, host.find('.')));
  const std::string query = part_of(parsed, CURLUPART_QUERY);
  for (const std::string_view pair : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    query_.push_back(absl::StrSplit(pair, absl::MaxSplits('=', 1)));
    parts.push_back(query_.back().second.empty() ? query_.back().first : query_.back().second);
  }
  for (const std::string& part : parts) {
    if (part.size() >= kShortestSecret) add_secret(unescaped(part));
  }
}

std::string Endpoint::parameter(std::string_view name) const {
  const auto found = std::ranges::find(query_, name, &UrlQuery::value_type::first);
  return found == query_.end() ? "" : found->second;
}

std::string Endpoint::url(const UrlQuery& query) const {
  std::string url = url_;
  for (const auto& [name, value] : query) {
    if (!parameter(name).empty()) continue;
    absl::StrAppend(&url, absl::StrContains(url, '?') ? "&" : "?", name, "=", escaped(value));
  }
  return url;
}

void Endpoint::add_secret(std::string_view secret) {
  if (secret.empty()) return;
  secrets_.push_back(absl::AsciiStrToLower(secret));
  secrets_.push_back(absl::AsciiStrToLower(escaped(std::string(secret))));
}

std::string Endpoint::quote(std::string_view said) const {
  constexpr size_t kShown = 240;
  const std::string text = without_urls(absl::StripAsciiWhitespace(said).substr(0, 4 * kShown));
  const std::string lower = absl::AsciiStrToLower(text);
  std::vector<bool> hidden(text.size());
  for (const std::string& secret : secrets_) {
    const size_t size = std::min(kTellingPiece, secret.size());
    for (size_t at = 0; at + size <= lower.size(); ++at) {
      if (absl::StrContains(secret, std::string_view(lower).substr(at, size))) {
        std::fill_n(hidden.begin() + static_cast<ptrdiff_t>(at), size, true);
      }
    }
  }
  std::string shown;
  for (size_t at = 0; at < std::min(text.size(), kShown); ++at) {
    if (!hidden[at]) shown += absl::ascii_isascii(text[at]) ? text[at] : '?';
    if (hidden[at] && (at == 0 || !hidden[at - 1])) shown += kHidden;
  }
  return printable(shown) + (text.size() > kShown ? "..." : "");
}

bool Endpoint::is_revealed_by(std::string_view text) const {
  return std::ranges::any_of(secrets_, [&](const std::string& secret) {
    return secret.size() >= kShortestKey && absl::StrContainsIgnoreCase(text, secret);
  });
}

std::string without_urls(std::string_view text) {
  std::string shown;
  for (size_t mark = 0; (mark = text.find("://")) != std::string_view::npos;) {
    size_t start = mark;
    while (start > 0 && absl::ascii_isalpha(text[start - 1])) --start;
    absl::StrAppend(&shown, text.substr(0, start), kHidden);
    text.remove_prefix(std::min(text.find_first_of(" \n\"", mark), text.size()));
  }
  return shown.append(text);
}

}  // namespace chainsift
