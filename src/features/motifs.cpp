#include "features/motifs.h"

#include "base/runs.h"
#include "base/sort.h"
#include "features/describer.h"
#include "features/row_by_row.h"
#include "features/trails.h"
#include "features/triangles.h"

namespace chainsift {
namespace {

// Of two values, the first looks upstream (at receipts) and the second downstream.
struct Motifs {
  std::array<double, 2> fan{}, fellows{}, reached{}, widest{}, meetings{}, peel{}, single_file{};
  std::array<double, 3> cycles{};  // Of 2, 3 and 4 accounts.
  double siblings = 0, triangles = 0, parties = 0;
};

void describe(const Motifs& motifs, Describer out) {
  for (const size_t s : {0, 1}) {
    out.side(s);
    out.add("fan_[in|out]", "it [was paid by|paid] {} account{s} within 30 days", motifs.fan[s]);
    out.add(
        "fan_[out|in]_member",
        "one of its [senders made|recipients took] {} payment{s} [to|from] others within 30 days",
        motifs.fellows[s]);
    out.add("two_hops_[up|down]",
            "money could [reach it from|go from it to] {} account{s} in two hops",
            motifs.reached[s]);
    out.add("[gather|scatter]_width",
            "up to {} go-between{s} [brought it money from|took its money to] one same account",
            motifs.widest[s]);
    out.add("[gather|scatter]_count",
            "money [reached it from|went from it to] {} account{s} by several go-betweens each",
            motifs.meetings[s]);
    out.add("peel_[up|down]",
            "its largest [receipt had been|payment was] passed on, half of it or more at once, by "
            "{} account{s} in a row",
            motifs.peel[s]);
    out.add("single_file_[up|down]",
            "{} account{s} in a row [before|after] it had one [sender|recipient] each",
            motifs.single_file[s]);
  }
  out.add("cycles_2", "{} recipient{s} sent money back to it within 30 days", motifs.cycles[0]);
  out.add("cycles_3", "money came back to it around {} cycle{s} of three accounts",
          motifs.cycles[1]);
  out.add("cycles_4", "money came back to it through {} account{s} opposite in a cycle of four",
          motifs.cycles[2]);
  out.add("go_between_siblings",
          "{} other account{s} passed money from one of its senders to one of its recipients",
          motifs.siblings);
  out.add("triangles", "its counterparties made {} transfer{s} among themselves", motifs.triangles);
  out.if_missing("it has fewer than two counterparties");
  out.add("triangles_each",
          "its counterparties made {} transfer{s} among themselves for each of them",
          motifs.parties > 1 ? motifs.triangles / motifs.parties : kMissing);
}

// The far end of a two-hop walk.
struct Step {
  AccountId end;
  AccountId via;
  Time time;  // Of the far hop.

  auto operator<=>(const Step&) const = default;
};

class Finder {
 public:
  Motifs find(const Workspace& workspace, const Waypoints& waypoints, AccountId account) {
    const Graph& graph = workspace.graph();
    graph_ = &graph;
    waypoints_ = &waypoints;
    account_ = account;
    motifs_ = {};
    const std::span<const Event> history = graph.history(account);
    walk(history);
    const TrailLengths trails = workspace.elsewhere().trails.empty()
                                    ? trail_lengths(graph, waypoints, account)
                                    : workspace.elsewhere().trails[account];
    for (const size_t s : {0, 1}) {
      motifs_.fan[s] = widest_fan(history, s);
      count_meetings(s);
      motifs_.peel[s] = trails[s];
      motifs_.single_file[s] = trails[2 + s];
    }
    count_cycles(history);
    count_siblings();
    motifs_.triangles = transfers_among_neighbours(workspace, account);
    motifs_.parties = graph.neighbours(account).size();
    return motifs_;
  }

 private:
  bool passable(AccountId account) const { return account != account_ && waypoints_->has(account); }

  void walk(std::span<const Event> history) {
    for (const size_t s : {0, 1}) {
      onward_[s].clear();
      beside_[s].clear();
    }
    const Degree& degree = graph_->degree(account_);
    const bool go_between = degree.received > 0 && degree.sent > 0;
    for (const Event& first : history) {
      const AccountId via = first.other;
      if (!passable(via)) continue;
      double fellows = 0;
      for (const Event& second : graph_->history(via)) {
        if (second.other == via) continue;
        const Step step{second.other, via, second.time};
        if (second.sent == first.sent) {
          if (first.sent ? follows(first.time, second.time) : follows(second.time, first.time)) {
            onward_[first.sent].push_back(step);
          }
        } else if (second.other != account_ &&
                   (follows(first.time, second.time) || follows(second.time, first.time))) {
          ++fellows;
          if (go_between) beside_[first.sent].push_back(step);
        }
      }
      motifs_.fellows[first.sent] = std::max(motifs_.fellows[first.sent], fellows);
    }
    for (std::vector<Step>& steps : onward_) std::ranges::sort(steps);
  }

  // Each transfer counts for the windows that end from it until the next with the same party.
  double widest_fan(std::span<const Event> history, size_t side) {
    keys_.clear();
    for (const Event& event : history) {
      if (event.sent == side && event.other != account_) {
        keys_.push_back(uint64_t{event.other} << 32 | event.time);
      }
    }
    if (keys_.size() < 2) return keys_.size();
    sort_keys(keys_);
    changes_.clear();
    for (size_t i = 0; i < keys_.size(); ++i) {
      const uint64_t time = static_cast<Time>(keys_[i]);
      const auto joins = [&](size_t a, size_t b) {
        return keys_[a] >> 32 == keys_[b] >> 32 && keys_[b] - keys_[a] <= kMotifWindow;
      };
      if (i == 0 || !joins(i - 1, i)) changes_.push_back(time << 1);
      if (i + 1 == keys_.size() || !joins(i, i + 1)) {
        changes_.push_back((time + kMotifWindow) << 1 | 1);
      }
    }
    sort_keys(changes_);
    int64_t open = 0, most = 0;
    for (const uint64_t change : changes_) most = std::max(most, open += change % 2 == 0 ? 1 : -1);
    return most;
  }

  void count_meetings(size_t side) {
    const auto same_end = [](const Step& a, const Step& b) { return a.end == b.end; };
    each_run(std::span(onward_[side]), same_end, [&](std::span<Step> steps) {
      double vias = 1;
      for (size_t i = 1; i < steps.size(); ++i) vias += steps[i].via != steps[i - 1].via;
      if (steps.front().end == account_) {
        if (side == 1) motifs_.cycles[0] = vias;
        return;
      }
      ++motifs_.reached[side];
      motifs_.meetings[side] += vias > 1;
      motifs_.widest[side] = std::max(motifs_.widest[side], vias);
    });
  }

  void count_cycles(std::span<const Event> history) {
    const auto& [up, down] = onward_;
    if (down.empty()) return;
    keys_.clear();
    for (const Event& last : history) {
      if (last.sent || !passable(last.other)) continue;
      const AccountId sender = last.other;
      for (const Step& step : std::ranges::equal_range(down, sender, {}, &Step::end)) {
        if (follows(step.time, last.time)) keys_.push_back(uint64_t{sender} << 32 | step.via);
      }
    }
    motifs_.cycles[1] = count_distinct(keys_);

    keys_.clear();
    for (const Step& away : down) {
      if (!keys_.empty() && keys_.back() == away.end) continue;
      const auto ways_back = std::ranges::equal_range(up, away.end, {}, &Step::end);
      if (!ways_back.empty() && passable(away.end) &&
          std::ranges::any_of(ways_back, [&](const Step& back) {
            return back.via != away.via && follows(away.time, back.time);
          })) {
        keys_.push_back(away.end);
      }
    }
    motifs_.cycles[2] = keys_.size();
  }

  // Accounts that one of its senders also paid, and that then paid one of its recipients.
  void count_siblings() {
    auto& [paid_too, paying_too] = beside_;
    if (paid_too.empty() || paying_too.empty()) return;
    std::ranges::sort(paid_too);
    keys_.clear();
    for (const Step& paying : paying_too) {
      const auto receipts = std::ranges::equal_range(paid_too, paying.end, {}, &Step::end);
      if (!receipts.empty() && passable(paying.end) &&
          std::ranges::any_of(receipts, [&](const Step& paid) {
            return paid.via != paying.via && follows(paid.time, paying.time);
          })) {
        keys_.push_back(paying.end);
      }
    }
    motifs_.siblings = count_distinct(keys_);
  }

  static double count_distinct(std::vector<uint64_t>& keys) {
    std::ranges::sort(keys);
    return std::ranges::unique(keys).begin() - keys.begin();
  }

  const Graph* graph_ = nullptr;
  const Waypoints* waypoints_ = nullptr;
  AccountId account_ = 0;
  Motifs motifs_;
  std::array<std::vector<Step>, 2> onward_;  // Where money came from, and where it went.
  std::array<std::vector<Step>, 2> beside_;  // Its senders' recipients, its recipients' senders.
  std::vector<uint64_t> keys_, changes_;
};

class MotifFamily : public Family {
 public:
  MotifFamily() { describe({}, Describer(features_)); }

  std::vector<Feature> features() const override { return features_; }
  int reach() const override { return Trail::kLongest; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const Graph& graph = workspace.graph();
    const Waypoints by_degree(graph);
    const bool many = accounts.size() > std::max<size_t>(4096, graph.account_count() / 512);
    const Waypoints& waypoints =
        many || workspace.expects_all() ? workspace.state_of<Waypoints>(*this) : by_degree;
    const auto prefetch_lists = [&](AccountId party) {
      if (!waypoints.has(party)) return;
      const std::span<const Event> history = graph.history(party);
      __builtin_prefetch(graph.neighbours(party).data());
      for (size_t i = 0; i < history.size() + 3; i += 4) __builtin_prefetch(history.data() + i);
    };
    return row_by_row(
        graph, accounts, features_.size(),
        [&](AccountId account, std::span<float> row) {
          thread_local Finder finder;
          describe(finder.find(workspace, waypoints, account), Describer(row));
        },
        [&](AccountId party) {
          if (waypoints.has(party)) graph.prefetch(party);
        },
        prefetch_lists);
  }

 private:
  std::vector<Feature> features_;
};

}  // namespace

FamilyPtr motif_family() {
  static const FamilyPtr family = std::make_shared<MotifFamily>();
  return family;
}

}  // namespace chainsift
