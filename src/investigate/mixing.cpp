#include "investigate/mixing.h"

#include <algorithm>

namespace chainsift {
namespace {

using ByEvent = std::vector<const Portion*>;

// Traced money that is mixed into a balance.
class Pool {
 public:
  void add(double amount, uint32_t tag) {
    amount_ += amount;
    if (amount <= largest_) return;
    largest_ = amount;
    tag_ = tag;
  }

  void draw(double share, uint32_t event, std::vector<Portion>& drawn) {
    if (amount_ * share > 0) drawn.push_back({event, amount_ * share, tag_});
    amount_ *= 1 - share;
    largest_ *= 1 - share;
  }

 private:
  double amount_ = 0;
  double largest_ = 0;  // What is left of the portion whose tag is kept.
  uint32_t tag_ = 0;
};

double balance_after(const Event& event, double before) {
  return event.sent ? std::max(0.0, before - event.amount) : before + event.amount;
}

std::vector<Portion> haircut_forward(std::span<const Event> history, AccountId account,
                                     const ByEvent& entering) {
  std::vector<Portion> leaving;
  Pool pool;
  double balance = 0;
  for (uint32_t i = 0; i < history.size(); ++i) {
    const Event& event = history[i];
    if (!moves_money(event, account)) continue;
    if (event.sent) pool.draw(event.amount < balance ? event.amount / balance : 1, i, leaving);
    if (entering[i] != nullptr) pool.add(entering[i]->amount, entering[i]->tag);
    balance = balance_after(event, balance);
  }
  return leaving;
}

std::vector<Portion> haircut_backward(std::span<const Event> history, AccountId account,
                                      const ByEvent& entering) {
  std::vector<double> before(history.size() + 1);
  for (size_t i = 0; i < history.size(); ++i) {
    before[i + 1] =
        moves_money(history[i], account) ? balance_after(history[i], before[i]) : before[i];
  }
  std::vector<Portion> leaving;
  Pool pool;
  for (uint32_t i = history.size(); i-- > 0;) {
    const Event& event = history[i];
    if (!moves_money(event, account)) continue;
    if (!event.sent) pool.draw(event.amount / before[i + 1], i, leaving);
    if (entering[i] != nullptr) {
      pool.add(entering[i]->amount * std::min(1.0, before[i] / event.amount), entering[i]->tag);
    }
  }
  return leaving;
}

// Calls pay(receipt, spend, amount), with neither position ever going back.
template <class Pay>
void match_oldest_first(std::span<const Event> history, AccountId account, Pay pay) {
  uint32_t next = 0;
  uint32_t receipt = 0;
  double left = 0;
  for (uint32_t spend = 0; spend < history.size(); ++spend) {
    if (!history[spend].sent || !moves_money(history[spend], account)) continue;
    for (double owed = history[spend].amount; owed > 0;) {
      for (; left == 0 && next < spend; ++next) {
        receipt = next;
        if (!history[next].sent && moves_money(history[next], account)) left = history[next].amount;
      }
      if (left == 0) break;
      const double amount = std::min(left, owed);
      pay(receipt, spend, amount);
      left -= amount;
      owed -= amount;
    }
  }
}

std::vector<Portion> fifo(std::span<const Event> history, AccountId account,
                          const ByEvent& entering, Direction direction) {
  std::vector<Portion> leaving;
  double largest = 0;
  match_oldest_first(history, account, [&](uint32_t in, uint32_t out, double amount) {
    if (direction == Direction::kBackward) std::swap(in, out);
    if (entering[in] == nullptr) return;
    const double traced = amount * (entering[in]->amount / history[in].amount);
    if (leaving.empty() || leaving.back().event != out) {
      leaving.push_back({out, 0, entering[in]->tag});
      largest = 0;
    }
    leaving.back().amount += traced;
    if (traced > largest) leaving.back().tag = entering[in]->tag;
    largest = std::max(largest, traced);
  });
  return leaving;
}

}  // namespace

std::vector<Portion> pass_through(std::span<const Event> history, AccountId account,
                                  std::span<const Portion> entering, Direction direction,
                                  Rule rule) {
  ByEvent by_event(history.size());
  for (const Portion& portion : entering) by_event[portion.event] = &portion;
  if (rule == Rule::kFifo) return fifo(history, account, by_event, direction);
  return direction == Direction::kForward ? haircut_forward(history, account, by_event)
                                          : haircut_backward(history, account, by_event);
}

}  // namespace chainsift
