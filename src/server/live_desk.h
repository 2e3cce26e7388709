#pragma once

#include "ingest/read_labels.h"
#include "server/api.h"

namespace chainsift {

// The API over a ledger that keeps changing. It does no work until it is asked something. Then each
// request finds a desk on the latest ledger, which has taken over the scores of the one before.
class LiveDesk {
 public:
  LiveDesk(std::optional<Model> model, VerdictLog log, Flags record);

  // None of these three waits for a request.
  void set_labels(LabelsAndServices given);
  // `fresh` are scores on this ledger.
  void show(const Ledger& ledger, std::span<const Verdict> fresh);
  // The verdicts, if they have changed since this was last asked.
  std::optional<VerdictLog> changed_log();

  Response answer(const Request& request);

 private:
  struct Sitting;
  struct News {
    std::optional<Ledger> ledger;
    std::optional<LabelsAndServices> labels;
    std::map<std::string, Verdict, std::less<>> scores;
    bool start_afresh = false;  // Nobody has looked for so long that scores were let go.
  };

  std::shared_ptr<Sitting> latest();

  const std::optional<Model> model_;
  const Flags record_;

  std::mutex news_mutex_;  // For the next two.
  News news_;
  std::optional<VerdictLog> changed_log_;

  std::mutex sitting_mutex_;  // For the rest. A verdict holds it, so that none goes to an old desk.
  VerdictLog log_;
  LabelsAndServices given_;
  Ledger ledger_;
  std::shared_ptr<Sitting> sitting_;
};

}  // namespace chainsift
