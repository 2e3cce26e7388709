#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "server/api.h"
#include "server/http.h"
#include "support/files.h"
#include "support/ledgers.h"

namespace chainsift {

struct Reply {
  int status;
  std::string head;
  std::string body;

  nlohmann::json json() const { return nlohmann::json::parse(body); }
};

using Headers = std::map<std::string, std::string>;

// A real server on a free port of loopback, for as long as this lives.
class Served {
 public:
  Served(const Ledger& ledger, std::optional<Model> model, Labels labels,
         const std::string& verdicts_path, const std::string& token = "", Labels services = {});
  ~Served();
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;

  int port() const { return server_.port(); }
  Reply get(const std::string& target, Headers headers = {}) const;
  Reply post(const std::string& body, Headers headers = {}) const;
  Reply decide(std::string_view address, std::string_view verdict, std::string_view note = "",
               std::string_view category = "") const;

 private:
  Reply exchange(const std::string& line, Headers headers, const std::string& body) const;

  Desk desk_;
  Api api_;
  HttpServer server_;
  std::jthread thread_;
};

}  // namespace chainsift
