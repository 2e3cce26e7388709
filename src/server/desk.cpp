#include "server/desk.h"

#include <future>
#include <numeric>

#include "base/progress.h"
#include "detect/trainer.h"

namespace chainsift {
namespace {

GraphView view_for(const Ledger& ledger, const std::optional<Model>& model, const Labels& labels) {
  if (model) return model->basis.view_of(ledger);
  return choose_basis(ledger, accounts_of(match_labels(labels, ledger)), "").view_of(ledger);
}

// Features keep scratch space on each thread, as large as the largest account that it described.
// On a connection's thread that would never be freed.
template <class Work>
auto on_a_passing_thread(Work work) {
  return std::async(std::launch::async, work).get();
}

}  // namespace

Desk::Desk(const Ledger& ledger, std::optional<Model> model, Labels labels, VerdictLog log,
           Labels services, std::optional<Handover> handover)
    : given_model_(std::move(model)),
      given_labels_(std::move(labels)),
      services_(std::move(services)),
      log_(std::move(log)),
      workspace_(ledger, view_for(ledger, given_model_, given_labels_)),
      scene_(ledger, workspace_.view().asset) {
  Standing first = take_verdicts();
  if (handover) {
    first.scores = std::move(handover->scores);
    first.live = true;
  } else {
    first.scores.resize(ledger.account_count());
    score(all_accounts(ledger), first);
  }
  fresh_below_ = handover ? handover->fresh_below : ledger.account_count();
  first.stale = changed_ = fresh_below_ < ledger.account_count();
  standing_ = std::make_shared<const Standing>(std::move(first));
  rescorer_ = std::jthread([this](const std::stop_token& stop) { keep_fresh(stop); });
}

Handover Desk::hand_over() {
  rescorer_ = {};
  const std::scoped_lock lock(mutex_);
  return {standing()->scores, fresh_below_};
}

VerdictLog Desk::log() {
  const std::scoped_lock lock(mutex_);
  return log_;
}

Standing Desk::take_verdicts() {
  Standing next{std::make_shared<const KnownAccounts>(log_.applied_to(given_labels_),
                                                      scene_.ledger(), services_)};
  for (const auto& [address, review] : log_.reviews()) {
    if (const auto account = scene_.ledger().find(address)) next.reviews[*account] = review;
  }
  model_ = given_model_;
  if (model_) model_->pipeline.take_labels(next.known->labels());
  return next;
}

void Desk::score(std::span<const AccountId> accounts, Standing& standing) {
  for (const Verdict& verdict :
       score_accounts(model(), workspace_, accounts, standing.known->labelled())) {
    standing.scores[verdict.account] = verdict;
  }
}

Verdict Desk::verdict(AccountId account) {
  if (const auto now = standing(); !now->stale && !now->live) return now->scores[account];
  const std::scoped_lock lock(mutex_);
  return on_a_passing_thread([&] {
    return score_accounts(model(), workspace_, {&account, 1}, standing()->known->labelled())
        .front();
  });
}

Assessment Desk::assess(AccountId account) {
  const std::scoped_lock lock(mutex_);
  return on_a_passing_thread(
      [&] { return chainsift::assess(model(), workspace_, *standing()->known, account); });
}

std::vector<std::string> Desk::main_reasons(std::span<const AccountId> accounts) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> words(accounts.size());
  if (!model_) return words;
  const auto found =
      on_a_passing_thread([&] { return find_reasons(model_->pipeline, workspace_, accounts, 1); });
  for (size_t i = 0; i < words.size(); ++i) words[i] = found[i].empty() ? "" : found[i][0].words;
  return words;
}

void Desk::decide(AccountId account, const std::optional<Review>& review) {
  const std::string address(scene_.ledger().address(account));
  const Label* given = label_of(given_labels_, address);
  if (review && !review->abnormal && given != nullptr && is_sanction(*given)) {
    throw Refusal(409, "this account is sanctioned, and no verdict clears that");
  }
  const std::scoped_lock lock(mutex_);
  try {
    log_.append(address, review);
  } catch (const Error& error) {
    throw Refusal(500, fmt::format("the verdict was not saved: {}", error.what()));
  }
  Standing next = take_verdicts();
  next.scores = standing()->scores;
  on_a_passing_thread([&] { score({&account, 1}, next); });
  next.live = standing()->live;
  if (model_ && model_->pipeline.nearby_labels() != nullptr) fresh_below_ = 0;
  next.stale = changed_ = fresh_below_ < next.scores.size();
  standing_ = std::make_shared<const Standing>(std::move(next));
  change_.notify_all();
}

// A block at a time, with a pause in which waiting requests get the model.
void Desk::rescore(size_t done, const std::stop_token& stop) {
  constexpr size_t kBlock = 4096;
  Standing next = *standing();
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::scoped_lock lock(mutex_);
    if (changed_) return;
    next.stale = done < next.scores.size();
    if (!next.stale || stop.stop_requested()) {
      fresh_below_ = done;
      standing_ = std::make_shared<const Standing>(std::move(next));
      return;
    }
    std::vector<AccountId> accounts(std::min(kBlock, next.scores.size() - done));
    std::iota(accounts.begin(), accounts.end(), done);
    score(accounts, next);
    done += accounts.size();
  }
}

void Desk::keep_fresh(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    size_t done = 0;
    {
      std::unique_lock lock(mutex_);
      if (!change_.wait(lock, stop, [&] { return changed_; })) return;
      changed_ = false;
      done = fresh_below_;
    }
    try {
      rescore(done, stop);
    } catch (const std::exception& error) {
      note(fmt::format("The queue's scores are out of date, for rescoring failed: {}.",
                       error.what()));
    }
  }
}

}  // namespace chainsift
