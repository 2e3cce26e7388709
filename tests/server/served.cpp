#include "server/served.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>

namespace chainsift {

Served::Served(const Ledger& ledger, std::optional<Model> model, Labels labels,
               const std::string& verdicts_path, const std::string& token, Labels services)
    : desk_(ledger, std::move(model), std::move(labels), VerdictLog(verdicts_path),
            std::move(services)),
      api_(desk_, {{"input", "a test"}}),
      server_("127.0.0.1", 0, Guard("127.0.0.1", token, {})),
      thread_([this] { server_.run([this](const Request& one) { return api_.answer(one); }); }) {}

Served::~Served() { server_.stop(); }

Reply Served::get(const std::string& target, Headers headers) const {
  return exchange("GET " + target, std::move(headers), "");
}

Reply Served::post(const std::string& body, Headers headers) const {
  headers.try_emplace("Content-Type", "application/json");
  headers.try_emplace("Content-Length", std::to_string(body.size()));
  return exchange("POST /api/verdicts", std::move(headers), body);
}

Reply Served::decide(std::string_view address, std::string_view verdict, std::string_view note,
                     std::string_view category) const {
  const nlohmann::json body = {
      {"address", address}, {"verdict", verdict}, {"note", note}, {"category", category}};
  return post(body.dump());
}

Reply Served::exchange(const std::string& line, Headers headers, const std::string& body) const {
  headers.try_emplace("Host", fmt::format("127.0.0.1:{}", port()));
  std::string text = line + " HTTP/1.1\r\nConnection: close\r\n";
  for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
  text += "\r\n" + body;

  const int link = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in place{AF_INET, htons(port()), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(link, reinterpret_cast<const sockaddr*>(&place), sizeof place), 0);
  EXPECT_EQ(send(link, text.data(), text.size(), MSG_NOSIGNAL), std::ssize(text));
  std::string answer;
  std::array<char, 1 << 14> piece{};
  for (ssize_t size = 0; (size = read(link, piece.data(), piece.size())) > 0;) {
    answer.append(piece.data(), size);
    // After a body that is too large, the server is slow to hang up.
    if (answer.starts_with("HTTP/1.1 413") && answer.ends_with('}')) break;
  }
  close(link);
  const size_t end = answer.find("\r\n\r\n");
  return {std::stoi(answer.substr(9, 3)), answer.substr(0, end), answer.substr(end + 4)};
}

}  // namespace chainsift
