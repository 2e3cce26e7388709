#include "cli/serving.h"

#include <absl/strings/ascii.h>
#include <malloc.h>

#include <cstdlib>

#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/common.h"
#include "server/api.h"
#include "server/queue.h"

namespace chainsift {

Options Serving::options() {
  return {
      is_wanted()
          ? Option{"port", &port_, "The port to listen on; 0 is any free one", 0, 65535}
          : Option{"port", &port_,
                   "Serve the review page and metrics here; 0 is any free port, and -1 none",
                   kNoPort, 65535},
      {"verdicts", &verdicts_path_, "The label file that verdicts are appended to"},
      {"host", &host_, "The address to listen on; any but loopback needs an access token"},
      {"access-token-file", &token_path_,
       "A file with the token that requests must bear; otherwise $CHAINSIFT_ACCESS_TOKEN"},
      {"allow-host", &names_, "A name that the server goes by; may be given several times"},
  };
}

void Serving::open() {
  // Or each connection's thread would keep the memory of the largest trace that it ever ran.
  mallopt(M_ARENA_MAX, 2);
  const char* const from_environment = std::getenv("CHAINSIFT_ACCESS_TOKEN");
  std::string token = from_environment != nullptr ? from_environment : "";
  if (!token_path_.empty()) {
    token = absl::StripAsciiWhitespace(read_file(token_path_));
    if (token.empty()) fail("{} holds no token", token_path_);
  }
  Guard guard(host_, token, names_);
  log_.emplace(verdicts_path_);
  server_.emplace(host_, port_, std::move(guard));
}

std::string Serving::address() const {
  const bool six = host_.find(':') != std::string::npos;
  return fmt::format("http://{}:{}/", six ? "[" + host_ + "]" : host_, server_->port());
}

void Serving::run(const Ledger& ledger, std::optional<Model> model, Labels labels, Flags record,
                  Labels services) {
  Desk desk(ledger, std::move(model), std::move(labels), *std::move(log_), std::move(services));
  Api api(desk, std::move(record));
  note(fmt::format("{} to review. Verdicts go to {}. Ctrl-C stops the server.",
                   counted(std::ranges::count_if(desk.standing()->scores, is_open), "alert"),
                   verdicts_path_));
  print(address() + "\n");
  server_->run([&](const Request& request) { return api.answer(request); });
}

}  // namespace chainsift
