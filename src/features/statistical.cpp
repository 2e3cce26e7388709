#include "features/statistical.h"

#include <fmt/format.h>

#include <array>

#include "features/row_by_row.h"
#include "features/triangles.h"

namespace chainsift {
namespace {

double times_own_log(double value) { return value > 0 && value != 1 ? value * std::log(value) : 0; }

// The six aggregates of HNND's equation 1, over values that are not negative. All are 0 of nothing.
class Aggregates {
 public:
  void add(double value) {
    // Most accounts have one value, and need no logarithm.
    if (count_++ == 0) {
      first_ = least_ = most_ = sum_ = value;
      return;
    }
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
    sum_ += value;
    // Offsets from the first value keep the deviation of equal values at exactly zero.
    offsets_ += value - first_;
    squares_ += (value - first_) * (value - first_);
    later_logs_ += times_own_log(value);
  }

  void write(RowWriter& row) const {
    if (count_ < 2) {
      for (int same = 0; same < 4; ++same) row.add(first_);
      for (int zero = 0; zero < 2; ++zero) row.add(0);
      return;
    }
    const auto count = static_cast<double>(count_);
    const double variance = squares_ / count - (offsets_ / count) * (offsets_ / count);
    // The entropy of each value's share of the sum.
    const double entropy =
        most_ < sum_ ? std::log(sum_) - (times_own_log(first_) + later_logs_) / sum_ : 0;
    for (const double value : {sum_, most_, least_, sum_ / count,
                               std::sqrt(std::max(variance, 0.0)), std::max(entropy, 0.0)}) {
      row.add(value);
    }
  }

  static void name(std::string_view stem, std::string_view what, std::vector<Feature>& features) {
    for (const auto& [suffix, words] : {std::pair{"sum", "sum"},
                                        {"max", "largest"},
                                        {"min", "smallest"},
                                        {"mean", "mean"},
                                        {"deviation", "standard deviation"},
                                        {"entropy", "entropy"}}) {
      features.push_back(
          {fmt::format("{}_{}", stem, suffix), fmt::format("The {} of {}.", words, what)});
    }
  }

 private:
  uint64_t count_ = 0;
  double first_ = 0, least_ = 0, most_ = 0, sum_ = 0;
  double offsets_ = 0, squares_ = 0, later_logs_ = 0;
};

constexpr size_t kAhead = 8;

class Statistical : public Family {
 public:
  explicit Statistical(bool split) : split_(split) {}

  std::vector<Feature> features() const override {
    std::vector<Feature> all;
    if (split_) {
      Aggregates::name("received_amount", "the amounts that it received", all);
      Aggregates::name("sent_amount", "the amounts that it sent", all);
    } else {
      Aggregates::name("amount", "the amounts that it sent or received", all);
    }
    Aggregates::name("gap", "the seconds between its transfers", all);
    all.insert(all.end(), {{"in_degree", "How many transfers it received."},
                           {"out_degree", "How many transfers it sent."},
                           {"degree", "How many transfers it received or sent."},
                           {"ego_inside", "Transfers among it and its counterparties."},
                           {"ego_leaving", "Transfers between its counterparties and anyone else."},
                           {"ego_total", "All transfers of it and its counterparties."}});
    Aggregates::name("neighbour_in_degree", "its counterparties' counts of transfers received",
                     all);
    Aggregates::name("neighbour_out_degree", "its counterparties' counts of transfers sent", all);
    Aggregates::name("neighbour_degree", "its counterparties' counts of transfers", all);
    return all;
  }

  int reach() const override { return 1; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const Graph& graph = workspace.graph();
    Matrix rows(accounts.size(), split_ ? 42 : 36);
    parallel_for(accounts.size(), accounts_a_piece(accounts.size()), [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        if (i + 2 * kAhead < end) {
          __builtin_prefetch(graph.history(accounts[i + 2 * kAhead]).data());
          __builtin_prefetch(graph.neighbours(accounts[i + 2 * kAhead]).data());
        }
        if (i + kAhead < end) prefetch_degrees(graph, graph.neighbours(accounts[i + kAhead]));
        RowWriter row(rows.row(i));
        describe_history(graph.history(accounts[i]), row);
        describe_surroundings(workspace, accounts[i], row);
      }
    });
    return rows;
  }

 private:
  static void prefetch_degrees(const Graph& graph, std::span<const Neighbour> neighbours) {
    for (const Neighbour& neighbour : neighbours.first(std::min(neighbours.size(), kAhead))) {
      __builtin_prefetch(&graph.degree(neighbour.account));
    }
  }

  void describe_history(std::span<const Event> history, RowWriter& row) const {
    std::array<Aggregates, 2> amounts;
    Aggregates gaps;
    for (size_t i = 0; i < history.size(); ++i) {
      const Event& event = history[i];
      if (event.has_amount()) amounts[split_ && event.sent].add(event.amount);
      if (i > 0 && event.has_time()) gaps.add(event.time - history[i - 1].time);
    }
    amounts[0].write(row);
    if (split_) amounts[1].write(row);
    gaps.write(row);
  }

  static void describe_surroundings(const Workspace& workspace, AccountId account, RowWriter& row) {
    const Graph& graph = workspace.graph();
    const Degree& own = graph.degree(account);
    uint64_t ends = own.total();
    uint64_t inside = own.total() - own.to_self;
    Aggregates received, sent, total;
    const std::span<const Neighbour> ring = graph.neighbours(account);
    for (size_t i = 0; i < ring.size(); ++i) {
      if (i + kAhead < ring.size()) __builtin_prefetch(&graph.degree(ring[i + kAhead].account));
      const Degree& degree = graph.degree(ring[i].account);
      received.add(degree.received);
      sent.add(degree.sent);
      total.add(degree.total());
      ends += degree.total();
      inside += degree.to_self;
    }
    inside += transfers_among_neighbours(workspace, account);
    for (const uint64_t count : {uint64_t{own.received}, uint64_t{own.sent}, own.total(), inside,
                                 ends - 2 * inside, ends - inside}) {
      row.add(count);
    }
    for (const Aggregates* aggregates : {&received, &sent, &total}) aggregates->write(row);
  }

  bool split_;
};

class Original : public Family {
 public:
  std::vector<Feature> features() const override {
    return {{"received_count", "How many transfers it received."},
            {"sent_count", "How many transfers it sent."},
            {"transfer_count", "How many transfers it received or sent."},
            {"in_strength", "The sum that it received."},
            {"out_strength", "The sum that it sent."},
            {"strength", "The sum that it received or sent."},
            {"neighbours", "How many accounts it dealt with."},
            {"inverse_frequency", "The seconds from its first transfer to its last, a transfer."}};
  }

  int reach() const override { return 0; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const Graph& graph = workspace.graph();
    return row_by_row(accounts, 8, [&](AccountId account, std::span<float> values) {
      const std::span<const Event> history = graph.history(account);
      std::array<double, 2> sums{};
      double span = 0;
      for (const Event& event : history) {
        if (event.has_amount()) sums[event.sent] += event.amount;
        if (event.has_time()) span = event.time - history.front().time;
      }
      const Degree& degree = graph.degree(account);
      RowWriter row(values);
      row.add(degree.received);
      row.add(degree.sent);
      row.add(degree.total());
      for (const double sum : {sums[0], sums[1], sums[0] + sums[1]}) row.add(sum);
      row.add(graph.neighbours(account).size());
      row.add(span / std::max<double>(degree.total(), 1));
    });
  }
};

}  // namespace

// One of each serves every model, so that their kept rows are shared.
FamilyPtr statistical_family() {
  static const FamilyPtr family = std::make_shared<Statistical>(false);
  return family;
}

FamilyPtr split_statistical_family() {
  static const FamilyPtr family = std::make_shared<Statistical>(true);
  return family;
}

FamilyPtr original_family() {
  static const FamilyPtr family = std::make_shared<Original>();
  return family;
}

}  // namespace chainsift
