#include "investigate/trace.h"

#include <algorithm>

#include "base/caller.h"
#include "base/error.h"
#include "base/sort.h"
#include "base/text.h"
#include "investigate/block_order.h"
#include "investigate/largest.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

// Less than this share of a sum is taken to be its rounding error.
constexpr double kNoise = 1e-12;

Time time_limit(std::string_view option, const std::string& text, Time otherwise) {
  if (text.empty()) return otherwise;
  const std::optional<Time> time = parse_time(text);
  if (!time) {
    fail<UsageError>("--{} takes a date such as 2021-04-08, not '{}'", option, printable(text));
  }
  return *time;
}

// Both rules are linear in the traced amounts, so following each hop's money apart from that of
// the other hops gives exact results.
class Tracer {
 public:
  Tracer(const Scene& scene, const KnownAccounts& known, const FollowSettings& settings,
         StopAt stop_at, Trace& trace)
      : ledger_(scene.ledger()),
        graph_(scene.graph(trace.asset)),
        known_(known),
        settings_(settings),
        stop_at_(stop_at),
        trace_(trace) {}

  void start(Time since, Time until) {
    const std::span<const Event> history = graph_.history(trace_.origin);
    for (uint32_t i = 0; i < history.size(); ++i) {
      const Event& event = history[i];
      if (event.sent != forward() || !moves_money(event, trace_.origin)) continue;
      if (event.has_time() ? event.time < since || event.time >= until
                           : since != 0 || until != kNoTime) {
        continue;
      }
      add_step(trace_.origin, 1, event, {i, event.amount, Step::kFirst});
      trace_.total += event.amount;
    }
  }

  void follow() {
    for (size_t first = 0; first < trace_.steps.size();) {
      std::vector<uint64_t> keys;
      for (; first < trace_.steps.size(); ++first) {
        keys.push_back(uint64_t{trace_.steps[first].far} << 32 | first);
      }
      sort_keys(keys);
      std::vector<Arrival> open = settle(keys);
      // The largest sums go first, so that the limit on work cuts off the smallest.
      std::ranges::stable_sort(open, std::greater(), &Arrival::amount);
      for (const Arrival& arrival : open) {
        stop_if_interrupted();
        pass_on(arrival);
      }
    }
  }

 private:
  // All that reaches one account in one hop.
  struct Arrival {
    AccountId account;
    uint32_t largest_step;
    double amount;
    std::span<const uint64_t> steps;  // In the low halves.
  };

  bool forward() const { return trace_.direction == Direction::kForward; }
  double least_amount() const { return std::max(settings_.min_share, kNoise) * trace_.total; }

  void add_step(AccountId near, uint32_t hop, const Event& event, const Portion& portion) {
    trace_.untimed |= !event.has_time();
    trace_.steps.push_back({near, event.other, hop, portion.event, portion.tag, event.time,
                            event.amount, std::min(portion.amount, event.amount)});
  }

  void end(const Arrival& arrival, Ending ending, double amount) {
    if (amount > kNoise * arrival.amount) {
      trace_.ends.push_back({arrival.account, arrival.largest_step, ending, amount});
    }
  }

  // Ends the arrivals that go no further, and returns the others.
  std::vector<Arrival> settle(std::span<const uint64_t> keys) {
    std::vector<Arrival> open;
    for (size_t first = 0, last = 0; first < keys.size(); first = last) {
      Arrival arrival{static_cast<AccountId>(keys[first] >> 32),
                      static_cast<uint32_t>(keys[first])};
      for (; last < keys.size() && keys[last] >> 32 == arrival.account; ++last) {
        const auto step = static_cast<uint32_t>(keys[last]);
        const double traced = trace_.steps[step].traced;
        arrival.amount += traced;
        if (traced > trace_.steps[arrival.largest_step].traced) arrival.largest_step = step;
      }
      arrival.steps = keys.subspan(first, last - first);
      if (const std::optional<Ending> ending = ending_of(arrival)) {
        end(arrival, *ending, arrival.amount);
      } else {
        open.push_back(arrival);
      }
    }
    return open;
  }

  std::optional<Ending> ending_of(const Arrival& arrival) const {
    const AccountId account = arrival.account;
    if (account == trace_.origin) return Ending::kReturned;
    const Known* known = known_.find(account);
    if (known != nullptr && (known->service || stop_at_ == StopAt::kAnyLabel)) {
      return Ending::kLabelled;
    }
    const Degree& degree = graph_.degree(account);
    if ((forward() ? degree.sent : degree.received) == degree.to_self) return Ending::kStays;
    if (arrival.amount < least_amount()) return Ending::kTooSmall;
    if (is_placeholder(ledger_.address(account))) return Ending::kStays;
    if (std::ssize(graph_.neighbours(account)) > settings_.hub_size) return Ending::kHub;
    if (std::cmp_equal(trace_.steps[arrival.largest_step].hop, settings_.hops)) {
      return Ending::kHopLimit;
    }
    return std::nullopt;
  }

  // Where the first event like this one stands.
  size_t find(std::span<const Event> history, const Event& wanted) const {
    const auto earlier = [&](const Event& a, const Event& b) { return precedes(ledger_, a, b); };
    return std::lower_bound(history.begin(), history.end(), wanted, earlier) - history.begin();
  }

  // Of transfers that are alike in every way, the nth at one end is the nth at the other.
  uint32_t far_event(const Step& step, std::span<const Event> far_history) const {
    const std::span<const Event> near_history = graph_.history(step.near);
    const Event& event = near_history[step.event];
    return find(far_history, {event.amount, event.time, step.near, !event.sent}) + step.event -
           find(near_history, event);
  }

  // Portions come and go by their places in the history, though blocks may give another order.
  std::vector<Portion> pass_in_order(AccountId account, std::vector<Portion> entering,
                                     Rule rule) const {
    const std::span<const Event> history = graph_.history(account);
    const std::vector<uint32_t> order = block_order(ledger_, graph_, trace_.asset, account);
    if (order.empty()) return pass_through(history, account, entering, trace_.direction, rule);
    std::vector<Event> ordered;
    std::vector<uint32_t> places(history.size());
    for (const uint32_t event : order) {
      places[event] = ordered.size();
      ordered.push_back(history[event]);
    }
    for (Portion& portion : entering) portion.event = places[portion.event];
    std::vector<Portion> leaving = pass_through(ordered, account, entering, trace_.direction, rule);
    for (Portion& portion : leaving) portion.event = order[portion.event];
    return leaving;
  }

  void pass_on(const Arrival& arrival) {
    const uint64_t work = graph_.degree(arrival.account).total();
    if (work > settings_.work - work_done_) return end(arrival, Ending::kWorkLimit, arrival.amount);
    work_done_ += work;

    const std::span<const Event> history = graph_.history(arrival.account);
    std::vector<Portion> entering;
    for (const uint64_t key : arrival.steps) {
      const auto step = static_cast<uint32_t>(key);
      entering.push_back({far_event(trace_.steps[step], history), trace_.steps[step].traced, step});
    }
    const uint32_t hop = trace_.steps[arrival.largest_step].hop + 1;
    const Rule rule = settings_.rule == "fifo" ? Rule::kFifo : Rule::kHaircut;
    double passed = 0;
    double too_small = 0;
    for (const Portion& portion : pass_in_order(arrival.account, std::move(entering), rule)) {
      passed += portion.amount;
      if (portion.amount < least_amount()) {
        too_small += portion.amount;
      } else {
        add_step(arrival.account, hop, history[portion.event], portion);
      }
    }
    end(arrival, Ending::kStays, arrival.amount - passed);
    end(arrival, Ending::kTooSmall, too_small);
  }

  const Ledger& ledger_;
  const Graph graph_;
  const KnownAccounts& known_;
  const FollowSettings& settings_;
  const StopAt stop_at_;
  Trace& trace_;
  uint64_t work_done_ = 0;
};

}  // namespace

Options FollowSettings::options() {
  return {
      {"asset", &asset,
       "The asset to follow, by contract, symbol or 'native'; otherwise the usual one, if the "
       "account moved any"},
      {.name = "rule",
       .field = &rule,
       .help = "Whether a spend takes a share of all that is held, or the oldest money",
       .choices = {"haircut", "fifo"}},
      {"hops", &hops, "How many transfers deep to follow money", 1, 100},
      {"hub-size", &hub_size, "Stop at accounts with more counterparties than this", 1, 2e9},
      {"min-share", &min_share, "Do not follow less than this share of the traced sum", 0, 1},
      {"work", &work, "Read at most this many transfers of other accounts", 0, 1e10},
  };
}

Options TraceSettings::options() {
  return Options{{.name = "direction",
                  .field = &direction,
                  .help = "Follow what the account sent, or what it received",
                  .choices = {"forward", "backward"}},
                 {"since", &since, "Start only from its transfers at or after this time"},
                 {"until", &until, "Start only from its transfers before this time"}} +
         follow.options();
}

std::string_view direction_name(Direction direction) {
  return direction == Direction::kForward ? "forward" : "backward";
}

std::string_view ending_name(Ending ending, Direction direction) {
  constexpr std::array<std::string_view, kEndings> kNames = {
      "labelled", "returned", "held", "hub", "hop-limit", "too-small", "work-limit"};
  if (ending == Ending::kStays && direction == Direction::kBackward) return "unknown-origin";
  return kNames[static_cast<size_t>(ending)];
}

std::string_view ending_words(Ending ending, Direction direction) {
  constexpr std::array<std::string_view, kEndings> kWords = {
      "at a labelled service",    "its own money, come back", "not seen to move on",
      "cut off at a hub",         "cut off by the hop limit", "cut off as too small",
      "cut off by the work limit"};
  if (ending == Ending::kStays && direction == Direction::kBackward) return "of unknown origin";
  return kWords[static_cast<size_t>(ending)];
}

std::array<double, kEndings> Trace::by_ending() const {
  std::array<double, kEndings> sums{};
  for (const End& end : ends) sums[static_cast<size_t>(end.ending)] += end.amount;
  return sums;
}

std::vector<End> Trace::largest_ends(size_t most) const {
  std::vector<End> largest = ends;
  keep_largest(largest, most, &End::amount);
  return largest;
}

std::vector<Step> Trace::largest_steps(size_t most) const {
  std::vector<Step> largest = steps;
  if (most < steps.size()) keep_largest(largest, most, &Step::traced);
  std::ranges::stable_sort(largest, {}, [](const Step& s) { return std::pair(s.hop, s.time); });
  return largest;
}

std::vector<Step> Trace::path_to(uint32_t step) const {
  std::vector<Step> path;
  for (; step != Step::kFirst; step = steps[step].parent) path.push_back(steps[step]);
  if (direction == Direction::kForward) std::ranges::reverse(path);
  return path;
}

Trace trace_funds(const Scene& scene, const KnownAccounts& known, AccountId origin,
                  const TraceSettings& settings, StopAt stop_at) {
  const std::optional<AssetId> asset = scene.asset_for(origin, settings.follow.asset);
  if (!asset) fail("this ledger has no amounts, so there are no funds to trace");
  return trace_funds(scene, known, origin, *asset, settings, stop_at);
}

Trace trace_funds(const Scene& scene, const KnownAccounts& known, AccountId origin, AssetId asset,
                  const TraceSettings& settings, StopAt stop_at) {
  Trace trace{origin, asset,
              settings.direction == "backward" ? Direction::kBackward : Direction::kForward};
  trace.since = time_limit("since", settings.since, 0);
  trace.until = time_limit("until", settings.until, kNoTime);
  if (trace.since >= trace.until) fail<UsageError>("--since must be before --until");
  Tracer tracer(scene, known, settings.follow, stop_at, trace);
  tracer.start(trace.since, trace.until);
  tracer.follow();
  return trace;
}

}  // namespace chainsift
