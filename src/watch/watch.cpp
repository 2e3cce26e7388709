#include "watch/watch.h"

#include "base/text.h"
#include "watch/news.h"

namespace chainsift {
namespace {

// Busy accounts with histories of about this many transfers in all are scored between two looks at
// the node.
constexpr uint64_t kSliceTransfers = 200'000;
// After so many transfers at once, those that wait share most of their neighbourhoods, and are
// several times cheaper to score together.
constexpr uint64_t kManyTransfers = 20'000;
constexpr Seconds kLongestOutagePause{15};

std::optional<Endpoint> webhook_at(std::string url) {
  const char* const from_environment = std::getenv("CHAINSIFT_WEBHOOK_URL");
  if (url.empty() && from_environment != nullptr) url = from_environment;
  if (url.empty()) return std::nullopt;
  return Endpoint("the webhook", url);
}

}  // namespace

Options WatchSettings::options() {
  return node.options() + follower.options() +
         Options{{"webhook", &webhook,
                  "A URL to post each alert to; otherwise $CHAINSIFT_WEBHOOK_URL"}};
}

// Nothing when the node is out, which is told once.
template <class Ask>
auto Watch::ask_node(Ask ask) -> std::optional<decltype(ask())> {
  try {
    auto answer = ask();
    if (std::exchange(outage_pause_, {}) > Seconds()) tell_news("The node answers again.");
    metrics_.node_up = 1;
    refused_since_.reset();
    return answer;
  } catch (const Cancelled&) {
    throw;
  } catch (const ChainMismatch&) {
    throw;
  } catch (const Unavailable& error) {
    refused_since_.reset();
    note_outage(error);
  } catch (const Error& error) {
    const auto now = std::chrono::steady_clock::now();
    if (!refused_since_) refused_since_ = now;
    if (!node_has_served_ || now - *refused_since_ >= settings_.longest_refusal) throw;
    note_outage(error);
  }
  return std::nullopt;
}

void Watch::note_outage(const Error& error) {
  if (outage_pause_ == Seconds()) tell_news(fmt::format("Waiting for the node: {}.", error.what()));
  outage_pause_ =
      std::min(2 * outage_pause_ + Seconds(settings_.follower.poll), kLongestOutagePause);
  metrics_.node_up = 0;
  metrics_.node_failures += 1;
  chain_checked_ = false;
}

Watch::Watch(WatchSettings settings, const ChooseModel& choose, Print print,
             std::optional<ReviewSettings> review)
    : settings_(std::move(settings)),
      print_(std::move(print)),
      node_(settings_.node),
      webhook_endpoint_(webhook_at(settings_.webhook)),
      label_files_(settings_.label_paths, review ? review->log.path() : ""),
      watcher_(settings_.store, metrics_),
      follower_(node_, settings_.follower, settings_.store, watcher_, metrics_),
      printed_(settings_.store, "printed", watcher_.position().alert_bytes) {
  if (webhook_endpoint_) {
    webhook_.emplace(*webhook_endpoint_, settings_.store, watcher_.position().alert_bytes,
                     metrics_);
  }
  publish({});
  // A store that knows its chain is served while the node is out.
  std::string chain = watcher_.ledger().chain();
  while (chain.empty()) {
    chain = ask_node([&] { return node_.chain(); }).value_or("");
    if (chain.empty()) pause();
  }
  const std::optional<Model> model = choose(chain);
  watcher_.set_model(model);
  watcher_.set_chain(chain);
  if (review) {
    verdicts_ = review->log;
    review->record.emplace_back("method", model ? model->method : "");
    desk_.emplace(model, std::move(review->log), std::move(review->record));
    desk_->set_labels(label_files_.given());
    desk_->show(watcher_.ledger(), {});
  }
  take_labels();
}

void Watch::pause() {
  pause_for(std::max(outage_pause_, Seconds(settings_.follower.poll)),
            settings_.node.patience.stop);
}

void Watch::take_labels() {
  const LabelsAndServices& given = label_files_.given();
  watcher_.set_labels(verdicts_ ? verdicts_->applied_to(given.labels) : given.labels);
}

void Watch::refresh_labels() {
  const LabelFiles::Change change = label_files_.refresh();
  if (change == LabelFiles::Change::kRefused) metrics_.label_failures += 1;
  const bool taken = change == LabelFiles::Change::kTaken;
  if (taken && desk_) desk_->set_labels(label_files_.given());
  const std::optional<VerdictLog> verdicts = desk_ ? desk_->changed_log() : std::nullopt;
  if (verdicts) verdicts_ = verdicts;
  if (taken || verdicts) take_labels();
}

void Watch::publish(std::span<const Verdict> verdicts) {
  if (desk_) desk_->show(watcher_.ledger(), verdicts);
  const uint64_t end = watcher_.position().alert_bytes;
  if (webhook_) webhook_->post_up_to(end);
  printed_.deliver(end, [&](std::string_view line) {
    print_(line);
    return true;
  });
}

bool Watch::step() {
  std::optional<ChainChange> change = ask_node([&] {
    // After an outage, another node may have taken its place.
    if (!chain_checked_) watcher_.set_chain(node_.chain());
    chain_checked_ = true;
    return follower_.next();
  });
  node_has_served_ = node_has_served_ || change.has_value();
  refresh_labels();
  if (change && change->fork) {
    const Block fork = *change->fork;
    tell_news(fmt::format("The chain was reorganised: taking back {} after block {}.",
                          counted(*watcher_.position().last_block() - fork, "block"), fork));
    watcher_.take_back_to(fork);
    publish({});
    return true;
  }
  const bool grew = change && change->range;
  if (grew) {
    const size_t before = watcher_.ledger().transfer_count();
    const std::vector<Verdict> verdicts = watcher_.add(*std::move(change->range));
    follower_.stored();
    publish(verdicts);
    waited_ += watcher_.ledger().transfer_count() - before;
    if (watcher_.merge()) publish({});
  }
  const bool behind = change && !change->caught_up;
  const bool many = waited_ >= kManyTransfers;
  const bool overdue = waited_ >= settings_.longest_wait;
  if (!watcher_.position().waiting.empty() && (!behind || overdue)) {
    publish(watcher_.score_waiting(many || overdue ? UINT64_MAX : kSliceTransfers));
  }
  if (!watcher_.position().waiting.empty()) return true;
  waited_ = 0;
  return grew;
}

void Watch::run() {
  const auto done = [&] {
    const std::optional<Block> last = watcher_.position().last_block();
    const int until = settings_.follower.until_block;
    return until != FollowerSettings::kUnset && last && std::cmp_greater_equal(*last, until);
  };
  while (!done()) {
    if (!step()) pause();
  }
  publish(watcher_.score_waiting());
  if (webhook_ && !webhook_->flush()) {
    tell_news("Some alerts wait for the webhook, and the next run will post them.");
  }
}

Response Watch::answer(const Request& request) {
  if (request.method == "GET" && request.path == std::vector<std::string>{"api", "metrics"}) {
    return {200, metrics_.text(), "text/plain; version=0.0.4"};
  }
  return desk_->answer(request);
}

}  // namespace chainsift
