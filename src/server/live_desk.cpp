#include "server/live_desk.h"

#include "server/files.h"

namespace chainsift {
namespace {

constexpr size_t kMostUnseenScores = 200'000;

// The scores of `before`, as `after` numbers its accounts.
void renumber(const Ledger& before, const Ledger& after, Handover& handover) {
  const auto same = [](const Segment& a, const Segment& b) { return a.index_slot == b.index_slot; };
  const auto changed = std::ranges::mismatch(before.segments(), after.segments(), same).in1;
  const size_t kept =
      changed == before.segments().end() ? before.account_count() : changed->first_account;
  std::vector<Verdict>& scores = handover.scores;
  const bool all_fresh = handover.fresh_below >= scores.size();
  const std::vector<Verdict> moved(scores.begin() + kept, scores.end());
  scores.resize(kept);
  scores.reserve(after.account_count());
  for (AccountId account = kept; account < after.account_count(); ++account) {
    scores.push_back({account, NAN, false, Status::kTooLittleHistory});
  }
  for (const Verdict& verdict : moved) {
    if (const auto account = after.find(before.address(verdict.account))) {
      (scores[*account] = verdict).account = *account;
    }
  }
  handover.fresh_below = all_fresh ? scores.size() : std::min(handover.fresh_below, kept);
}

}  // namespace

struct LiveDesk::Sitting {
  Sitting(const LiveDesk& live, Handover handover)
      : ledger(live.ledger_),
        desk(ledger, live.model_, live.given_.labels, live.log_, live.given_.services,
             std::move(handover)),
        api(desk, live.record_) {}

  const Ledger ledger;
  Desk desk;
  Api api;
};

LiveDesk::LiveDesk(std::optional<Model> model, VerdictLog log, Flags record)
    : model_(std::move(model)),
      record_(std::move(record)),
      changed_log_(log),
      log_(std::move(log)) {}

void LiveDesk::set_labels(LabelsAndServices given) {
  const std::scoped_lock lock(news_mutex_);
  news_.labels = std::move(given);
}

void LiveDesk::show(const Ledger& ledger, std::span<const Verdict> fresh) {
  const std::scoped_lock lock(news_mutex_);
  news_.ledger = ledger;
  if (!news_.start_afresh && news_.scores.size() + fresh.size() <= kMostUnseenScores) {
    for (const Verdict& verdict : fresh) {
      news_.scores.insert_or_assign(std::string(ledger.address(verdict.account)), verdict);
    }
    return;
  }
  news_.scores.clear();
  news_.start_afresh = true;
  // The old desk keeps merged segments on the disk.
  if (const std::unique_lock idle(sitting_mutex_, std::try_to_lock); idle) {
    sitting_.reset();
    ledger_ = {};
  }
}

std::optional<VerdictLog> LiveDesk::changed_log() {
  const std::scoped_lock lock(news_mutex_);
  return std::exchange(changed_log_, std::nullopt);
}

std::shared_ptr<LiveDesk::Sitting> LiveDesk::latest() {
  News news;
  {
    const std::scoped_lock lock(news_mutex_);
    std::swap(news, news_);
  }
  if (sitting_ && !news.ledger && !news.labels) return sitting_;
  const std::shared_ptr<Sitting> old = std::exchange(sitting_, nullptr);
  if (news.ledger) ledger_ = *std::move(news.ledger);
  if (news.labels) given_ = *std::move(news.labels);
  if (ledger_.transfer_count() == 0) fail("the store holds no transfer yet");

  const bool inherits = old && !news.start_afresh;
  Handover handover = inherits ? old->desk.hand_over() : Handover();
  renumber(inherits ? old->ledger : Ledger(), ledger_, handover);
  if (!inherits || news.labels) handover.fresh_below = 0;
  for (const auto& [address, verdict] : news.scores) {
    if (const auto account = ledger_.find(address)) {
      (handover.scores[*account] = verdict).account = *account;
    }
  }
  return sitting_ = std::make_shared<Sitting>(*this, std::move(handover));
}

Response LiveDesk::answer(const Request& request) {
  if (request.method == "GET") {
    if (std::optional<Response> file = embedded_file(request.path)) return *std::move(file);
  }
  std::unique_lock lock(sitting_mutex_);
  std::shared_ptr<Sitting> sitting;
  try {
    sitting = latest();
  } catch (const Error& error) {
    return error_response(503, error.what());
  }
  if (request.method != "POST") {
    lock.unlock();
    return sitting->api.answer(request);
  }
  Response response = sitting->api.answer(request);
  log_ = sitting->desk.log();
  const std::scoped_lock news_lock(news_mutex_);
  changed_log_ = log_;
  return response;
}

}  // namespace chainsift
