#include "watch/webhook.h"

#include "ingest/services/http_client.h"
#include "watch/news.h"

namespace chainsift {
namespace {

constexpr double kTimeoutSeconds = 10;
constexpr size_t kLargestReply = 1 << 20;
constexpr Seconds kFirstWait{0.25};
constexpr Seconds kLongestWait{30};
constexpr Seconds kLongestAskedWait{300};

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

void Webhook::keep_posting(const Endpoint& endpoint, const std::stop_token& stop) try {
  HttpClient client(endpoint, {.timeout = kTimeoutSeconds, .stop = stop}, kLargestReply);
  Seconds wait = kFirstWait;
  std::unique_lock lock(mutex_);
  while (change_.wait(lock, stop, [&] { return posted_ < end_; })) {
    const uint64_t end = end_;
    lock.unlock();
    HttpReply reply;
    cursor_.deliver(end, [&](std::string_view line) {
      reply = client.post(line);
      if (!reply.ok()) return false;
      const std::scoped_lock taken(mutex_);
      if (std::exchange(failing_, false)) tell_news("The webhook takes alerts again.");
      metrics_.webhook_backlog = static_cast<double>(end_ - cursor_.place() - line.size());
      wait = kFirstWait;
      return true;
    });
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
