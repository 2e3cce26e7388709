#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "investigate/explanation.h"
#include "server/verdict_log.h"

namespace chainsift {

// Labels, verdicts and scores as they were at one moment. It never changes.
struct Standing {
  std::shared_ptr<const KnownAccounts> known;
  std::map<AccountId, Review> reviews;
  std::vector<Verdict> scores;  // By account.
  // A verdict has moved its neighbours' scores, and `scores` does not show that yet.
  bool stale = false;
  // The ledger has grown since some were worked out.
  bool live = false;
};

// The scores that one desk leaves to the next, by account.
struct Handover {
  std::vector<Verdict> scores;
  size_t fresh_below = 0;  // From this account on, they have yet to show the labels.
};

class Refusal : public Error {
 public:
  Refusal(int http_status, const std::string& message) : Error(message), status(http_status) {}
  int status;
};

// A ledger under review, for any number of threads. It scores every account at the start, and again
// in the background after each verdict, if the model reads labels.
class Desk {
 public:
  // The ledger must outlive it. `labels` are in order of address, and lack the log's verdicts. With
  // a handover it starts at once, and scores what is not fresh in the background.
  Desk(const Ledger& ledger, std::optional<Model> model, Labels labels, VerdictLog log,
       Labels services = {}, std::optional<Handover> handover = {});

  // It then answers as before, but rescores no more.
  Handover hand_over();
  VerdictLog log();

  const Scene& scene() const { return scene_; }
  const std::string& verdicts_path() const { return log_.path(); }
  std::shared_ptr<const Standing> standing() const { return standing_; }

  // These three are exact even while the standing is stale or live.
  Verdict verdict(AccountId account);
  Assessment assess(AccountId account);
  // The strongest for each account that the model scored.
  std::vector<std::string> main_reasons(std::span<const AccountId> accounts);

  // With no review, takes a verdict back. Throws Refusal for clearing a sanctioned account.
  void decide(AccountId account, const std::optional<Review>& review);

 private:
  const Model* model() const { return model_ ? &*model_ : nullptr; }
  Standing take_verdicts();
  void score(std::span<const AccountId> accounts, Standing& standing);
  void rescore(size_t done, const std::stop_token& stop);
  void keep_fresh(const std::stop_token& stop);

  const std::optional<Model> given_model_;
  const Labels given_labels_;
  const Labels services_;

  std::mutex mutex_;  // For the next five.
  VerdictLog log_;
  std::optional<Model> model_;
  Workspace workspace_;
  bool changed_ = false;
  size_t fresh_below_ = 0;

  const Scene scene_;
  std::atomic<std::shared_ptr<const Standing>> standing_;
  std::condition_variable_any change_;
  std::jthread rescorer_;
};

}  // namespace chainsift
