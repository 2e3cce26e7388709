#include "ingest/services/http_client.h"

#include <curl/curl.h>

#include <cstdlib>

namespace chainsift {
namespace {

struct Download {
  HttpReply& reply;
  size_t limit;
};

size_t receive(char* bytes, size_t /*one*/, size_t count, void* to) {
  const Download& download = *static_cast<Download*>(to);
  download.reply.too_large = download.reply.body.size() + count > download.limit;
  if (download.reply.too_large) return CURL_WRITEFUNC_ERROR;
  download.reply.body.append(bytes, count);
  return count;
}

bool is_lasting(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT;
}

void judge_status(const Endpoint& endpoint, HttpReply& reply) {
  const int status = reply.status;
  if (status / 100 == 2) return;
  reply.may_pass =
      status == 408 || status == 425 || status == 429 || (status >= 500 && status != 501);
  reply.too_large = status == 413;
  reply.problem = fmt::format("{} answered HTTP {}", endpoint.name(), status);
  if (status / 100 == 3) {
    reply.problem += ", a redirect; give the URL that it leads to";
  } else if (!reply.body.empty() && !reply.body.starts_with('<')) {
    reply.problem += ": " + endpoint.quote(reply.body);
  }
}

}  // namespace

void HttpReply::check() const {
  if (may_pass) throw Unavailable(problem);
  if (!ok()) throw Error(problem);
}

struct HttpClient::Handles {
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> json_headers{
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:"),
      curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  // Unlike an easy handle alone, it can be woken from another thread.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(),
                                                              curl_multi_cleanup};

  CURLcode perform(const std::stop_token& stop) const {
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi.get()); });
    curl_multi_add_handle(multi.get(), easy.get());
    int count = 0;
    while (!stop.stop_requested() && curl_multi_perform(multi.get(), &count) == CURLM_OK &&
           count > 0) {
      curl_multi_poll(multi.get(), nullptr, 0, 1000, nullptr);
    }
    const CURLMsg* done = curl_multi_info_read(multi.get(), &count);
    const CURLcode code = done == nullptr ? CURLE_RECV_ERROR : done->data.result;
    curl_multi_remove_handle(multi.get(), easy.get());
    if (done == nullptr && stop.stop_requested()) throw Cancelled();
    return code;
  }
};

HttpClient::HttpClient(Endpoint endpoint, Patience patience, size_t largest_reply)
    : endpoint_(std::move(endpoint)),
      patience_(std::move(patience)),
      largest_reply_(largest_reply),
      handles_(std::make_unique<Handles>()) {
  constexpr long kConnectSeconds = 20;
  CURL* easy = handles_->easy.get();
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "chainsift");
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(patience_.timeout * 1000));
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 512L << 10);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
  if (endpoint_.is_loopback()) {
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
  } else {
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
  }
  if (const char* authorities = std::getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
  }
}

HttpClient::~HttpClient() = default;

HttpReply HttpClient::get(const UrlQuery& query) {
  curl_easy_setopt(handles_->easy.get(), CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(handles_->easy.get(), CURLOPT_HTTPHEADER, nullptr);
  return send(endpoint_.url(query));
}

HttpReply HttpClient::post(std::string_view json) {
  CURL* easy = handles_->easy.get();
  curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, json.empty() ? "" : json.data());
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, handles_->json_headers.get());
  return send(endpoint_.url());
}

HttpReply HttpClient::send(const std::string& url) {
  CURL* easy = handles_->easy.get();
  HttpReply reply;
  Download download{reply, largest_reply_};
  curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &download);
  const CURLcode code = handles_->perform(patience_.stop);
  if (code != CURLE_OK) {
    reply.body.clear();
    reply.may_pass = !reply.too_large && !is_lasting(code);
    // libcurl's longer messages name the host.
    reply.problem = reply.too_large ? fmt::format("{} sent more than the limit of {} bytes",
                                                  endpoint_.name(), largest_reply_)
                                    : fmt::format("{} did not answer ({})", endpoint_.name(),
                                                  curl_easy_strerror(code));
    return reply;
  }
  long status = 0;
  curl_off_t retry_after = 0;
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &retry_after);
  reply.status = static_cast<int>(status);
  reply.retry_after = Seconds(retry_after);
  judge_status(endpoint_, reply);
  return reply;
}

}  // namespace chainsift
