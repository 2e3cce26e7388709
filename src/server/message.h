#pragma once

#include <string>
#include <vector>

#include "base/options.h"

namespace chainsift {

struct Request {
  std::string method;
  std::vector<std::string> path;  // Its parts, each decoded.
  Flags query;
  std::string body;

  // Headers; empty when absent.
  std::string host;
  std::string origin;
  std::string fetch_site;
  std::string authorization;
  std::string content_type;

  bool is_for_api() const { return !path.empty() && path.front() == "api"; }
};

struct Response {
  int status = 200;
  std::string body;
  std::string type = "application/json";
  std::string file_name;  // Set for a download.
};

// {"error": message}
Response error_response(int status, std::string_view message);

}  // namespace chainsift
