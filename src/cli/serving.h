#pragma once

#include "detect/model.h"
#include "server/http.h"
#include "server/verdict_log.h"

namespace chainsift {

// The options and the run of `serve` and `demo --serve`, and the server of `watch`.
class Serving {
 public:
  static constexpr int kNoPort = -1;

  // With kNoPort, it is wanted only if the user gives a port.
  explicit Serving(std::string verdicts_path, int port = 8377)
      : verdicts_path_(std::move(verdicts_path)), port_(port) {}

  bool is_wanted() const { return port_ != kNoPort; }
  Options options();
  const std::string& verdicts_path() const { return verdicts_path_; }

  // Takes the port and reads the verdicts, so that either fails before the long work starts.
  void open();
  // Prints the page's address when it is ready, and serves until the process is stopped.
  void run(const Ledger& ledger, std::optional<Model> model, Labels labels, Flags record,
           Labels services = {});

  // Once it is open, for those who answer requests themselves.
  HttpServer& server() { return *server_; }
  const VerdictLog& log() const { return *log_; }
  std::string address() const;

 private:
  std::string verdicts_path_;
  std::string host_ = "127.0.0.1";
  int port_;
  std::string token_path_;
  std::vector<std::string> names_;
  std::optional<VerdictLog> log_;
  std::optional<HttpServer> server_;
};

}  // namespace chainsift
