#include "watch/webhook.h"

#include <nlohmann/json.hpp>

#include "watch/news.h"

namespace chainsift {
namespace {

constexpr double kTimeoutSeconds = 10;
constexpr size_t kLargestReply = 1 << 20;
constexpr Seconds kFirstWait{0.25};
constexpr Seconds kLongestWait{30};
constexpr Seconds kLongestAskedWait{300};

// The statuses that find fault with what was posted.
bool is_rejection(const HttpReply& reply) {
  return reply.status == 400 || reply.status == 409 || reply.status == 413 || reply.status == 422;
}

}  // namespace

Webhook::Webhook(const Endpoint& endpoint, const std::string& store, uint64_t end,
                 WatchMetrics& metrics)
    : cursor_(store, "posted", end),
      metrics_(metrics),
      end_(end),
      posted_(cursor_.place()),
      thread_([this, endpoint](const std::stop_token& stop) { keep_posting(endpoint, stop); }) {}

void Webhook::post_up_to(uint64_t end) {
  const std::scoped_lock lock(mutex_);
  end_ = end;
  metrics_.webhook_backlog = static_cast<double>(end_ - posted_);
  change_.notify_all();
}

bool Webhook::flush() {
  std::unique_lock lock(mutex_);
  change_.wait(lock, [&] { return posted_ == end_ || failing_; });
  return posted_ == end_;
}

HttpReply Webhook::post_in_order(HttpClient& client, uint64_t end) {
  HttpReply failure;
  cursor_.deliver(end, [&](std::string_view line) {
    const uint64_t after = cursor_.place() + line.size();
    const bool overtaken = last_offer_taken_ && after <= offered_;
    const HttpReply reply = overtaken && after == offered_ ? HttpReply() : client.post(line);
    if (overtaken && is_rejection(reply)) {
      metrics_.webhook_rejected += 1;
      tell_news(fmt::format("Passed over alert {}, since later ones are taken and for it {}.",
                            Json::parse(line).value("id", ""), reply.problem));
    } else if (!reply.ok()) {
      failure = reply;
      return false;
    }
    const std::scoped_lock lock(mutex_);
    if (std::exchange(failing_, false)) tell_news("The webhook takes alerts again.");
    metrics_.webhook_backlog = static_cast<double>(end_ - after);
    return true;
  });
  return failure;
}

bool Webhook::offer_later_ones(HttpClient& client, uint64_t end) {
  cursor_.look_ahead(cursor_.place(), end, [&](std::string_view rejected) {
    offered_ = std::max(offered_, cursor_.place() + rejected.size());
    return false;
  });
  last_offer_taken_ = false;
  cursor_.look_ahead(offered_, end, [&](std::string_view line) {
    const HttpReply reply = client.post(line);
    last_offer_taken_ = reply.ok();
    if (reply.ok() || is_rejection(reply)) offered_ += line.size();
    return is_rejection(reply);
  });
  return last_offer_taken_;
}

void Webhook::keep_posting(const Endpoint& endpoint, const std::stop_token& stop) try {
  HttpClient client(endpoint, {.timeout = kTimeoutSeconds, .stop = stop}, kLargestReply);
  Seconds wait = kFirstWait;
  std::unique_lock lock(mutex_);
  while (change_.wait(lock, stop, [&] { return posted_ < end_; })) {
    const uint64_t end = end_;
    lock.unlock();
    const uint64_t start = cursor_.place();
    HttpReply reply = post_in_order(client, end);
    while (is_rejection(reply) && offer_later_ones(client, end)) reply = post_in_order(client, end);
    if (cursor_.place() > start) wait = kFirstWait;
    lock.lock();
    posted_ = cursor_.place();
    if (!reply.ok() && !std::exchange(failing_, true)) {
      tell_news(
          fmt::format("Alerts are kept for the webhook until it takes them: {}.", reply.problem));
    }
    change_.notify_all();
    if (reply.ok()) continue;
    metrics_.webhook_failures += 1;
    lock.unlock();
    pause_for(std::max(wait, std::min(reply.retry_after, kLongestAskedWait)), stop);
    wait = std::min(2 * wait, kLongestWait);
    lock.lock();
  }
} catch (const std::exception& error) {
  if (stop.stop_requested()) return;
  tell_news(fmt::format("No alert is posted until a restart: {}.", error.what()));
  const std::scoped_lock lock(mutex_);
  failing_ = true;
  change_.notify_all();
}

}  // namespace chainsift
