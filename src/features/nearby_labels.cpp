#include "features/nearby_labels.h"

#include <fmt/format.h>

#include <mutex>
#include <shared_mutex>

#include <ranges>

#include "base/progress.h"
#include "features/describer.h"
#include "features/row_by_row.h"
#include "features/telling.h"
#include "ledger/address_list.h"

namespace chainsift {
namespace {

// Calls add(name, whom, evidence) for each way of getting to a label in two hops or more.
template <class Add>
void each_far_path(const Surroundings& all, Add add) {
  add("senders_senders", "among its senders' senders", all.second[0][0]);
  add("senders_recipients", "that its senders also paid", all.second[0][1]);
  add("recipients_senders", "that also paid its recipients", all.second[1][0]);
  add("recipients_recipients", "among its recipients' recipients", all.second[1][1]);
  add("3_up", "three hops upstream", all.third[0]);
  add("3_down", "three hops downstream", all.third[1]);
  add("2_hops", "two hops away", all.any_way[0]);
  add("3_hops", "three hops away", all.any_way[1]);
  add("4_hops", "four hops away", all.any_way[2]);
  add("5_hops", "five hops away", all.any_way[3]);
  add("6_hops", "six hops away", all.any_way[4]);
}

void describe_near(const Surroundings& all, size_t parties, Describer& out) {
  for (const size_t s : {0, 1}) {
    const auto [normal, abnormal] = all.direct[s];
    out.side(s);
    out.add("abnormal_[senders|recipients]", "it [was paid by|paid] {} known abnormal account{s}",
            abnormal);
    out.add("normal_[senders|recipients]", "it [was paid by|paid] {} known normal account{s}",
            normal);
    out.if_missing("none of its [senders|recipients] has a label");
    out.add("abnormal_share_[senders|recipients]",
            "{%} of its labelled [senders|recipients] are abnormal",
            ratio(abnormal, normal + abnormal));
    out.add("abnormal_weight_[senders|recipients]",
            "{%} of its counterparties are known abnormal accounts that [paid it|it paid]",
            abnormal / std::max<double>(parties, 1));
  }
  out.if_missing("none of its counterparties dealt with a labelled account");
  out.add("lean_most", "for one of its counterparties, {%} of the labelled contacts are abnormal",
          all.most_lean);
  out.add("lean_least",
          "for each counterparty with labelled contacts, at least {%} of those are abnormal",
          all.least_lean);
  out.add("lean_mean", "on average {%} of its counterparties' labelled contacts are abnormal",
          all.mean_lean);
}

void fill_row(const Surroundings& all, size_t parties, std::span<float> row) {
  Describer out(row);
  describe_near(all, parties, out);
  each_far_path(all, [&](std::string_view, std::string_view, const Evidence& evidence) {
    for (const double value :
         {ratio(evidence[1], evidence[0] + evidence[1]), evidence[0], evidence[1]}) {
      out.add({}, {}, value);
    }
  });
}

// A damped weight means little to a reader, so a path's share speaks for its two weights.
std::vector<Feature> list_features() {
  std::vector<Feature> features;
  Describer out(features);
  describe_near({}, 0, out);
  each_far_path({}, [&](std::string_view name, std::string_view whom, const Evidence&) {
    const std::string told = fmt::format("{{%}} of the labelled accounts {} are abnormal", whom);
    const std::string share = fmt::format("abnormal_share_{}", name);
    features.push_back({share, meaning_of(told), told + ", weighed by closeness",
                        fmt::format("there is no labelled account {}", whom)});
    for (const char* kind : {"normal", "abnormal"}) {
      features.push_back(
          {.name = fmt::format("{}_{}", kind, name),
           .sentence = fmt::format("The damped count of known {} accounts {}.", kind, whom),
           .told_by = share});
    }
  });
  return features;
}

const std::vector<Feature>& all_features() {
  static const std::vector<Feature> features = list_features();
  return features;
}

}  // namespace

struct NearbyLabels::State {
  KnownLabels known;
  bool all_prepared = false;
  std::shared_mutex mutex;  // For the labelled, once all others are prepared.
  LabelSpread<1> for_unlabelled;
  LabelSpread<KnownLabels::kLanes> for_labelled;

  State(const Workspace& workspace, const Classes& classes, const AddressList& addresses)
      : known(workspace.graph().account_count()),
        for_unlabelled(workspace.graph(), known),
        for_labelled(workspace.graph(), known) {
    for (const auto& [account, place, key] : addresses.matches_in(workspace.ledger())) {
      known.set(account, classes[place].second, KnownLabels::lane_of(key));
    }
  }
};

NearbyLabels::NearbyLabels(Classes classes) : classes_(std::move(classes)) {
  const auto address = &Classes::value_type::first;
  if (!std::ranges::is_sorted(classes_, {}, address))
    std::ranges::stable_sort(classes_, {}, address);
  classes_.erase(std::ranges::unique(classes_, {}, address).begin(), classes_.end());
  const auto addresses = std::views::keys(classes_);
  addresses_ = std::make_shared<AddressList>(
      std::vector<std::string_view>(addresses.begin(), addresses.end()));
}

std::vector<Feature> NearbyLabels::features() const { return all_features(); }

int NearbyLabels::reach() const { return LabelSpread<1>::kRounds; }

NearbyLabels::State& NearbyLabels::state(Workspace& workspace) const {
  return workspace.state_of<State>(*this, classes_, *addresses_);
}

const KnownLabels& NearbyLabels::known(Workspace& workspace) const {
  return state(workspace).known;
}

Matrix NearbyLabels::compute(Workspace& workspace, std::span<const AccountId> accounts) const {
  State& spread = state(workspace);
  std::array<std::vector<AccountId>, 2> by_label;
  for (const AccountId account : accounts) by_label[spread.known.has(account)].push_back(account);
  const size_t many = std::max<size_t>(2000, spread.known.accounts().size() / 2);
  const auto prepare = [&](auto& one, std::span<const AccountId> asked) {
    // Paths from the labels and paths from many accounts are cheapest to find where they meet.
    constexpr size_t kHalfway = 2;
    if (asked.size() >= many) one.spread_from_labels(kHalfway);
    one.prepare(asked);
  };
  if (!spread.all_prepared) {
    const bool for_all = workspace.expects_all();
    if (for_all) {
      // Known normal accounts are seldom scored, and the hubs among them reach far.
      std::ranges::copy_if(spread.known.accounts(), std::back_inserter(by_label[1]),
                           [&](AccountId account) { return spread.known.abnormal(account); });
    }
    // Finding whom to ask is serial work, so the two go side by side when there is much of it.
    parallel_for(2, for_all || accounts.size() >= many ? 1 : 2, [&](size_t begin, size_t end) {
      if (begin == 0 && for_all) spread.for_unlabelled.spread_from_labels(LabelSpread<1>::kRounds);
      if (begin == 0) prepare(spread.for_unlabelled, by_label[0]);
      if (end == 2) prepare(spread.for_labelled, by_label[1]);
    });
    spread.all_prepared = for_all;
  } else if (!by_label[1].empty()) {
    const std::scoped_lock lock(spread.mutex);
    prepare(spread.for_labelled, by_label[1]);
  }
  const std::shared_lock lock(spread.mutex);
  return nearby_label_rows(workspace.graph(), spread.known, spread.for_unlabelled,
                           spread.for_labelled, accounts);
}

Matrix nearby_label_rows(const Graph& graph, const KnownLabels& known,
                         const LabelSpread<1>& for_unlabelled,
                         const LabelSpread<KnownLabels::kLanes>& for_labelled,
                         std::span<const AccountId> accounts) {
  const auto prefetch = [&](AccountId party) { for_unlabelled.prefetch(party); };
  return row_by_row(
      graph, accounts, all_features().size(),
      [&](AccountId account, std::span<float> row) {
        fill_row(known.has(account) ? for_labelled.around(account, known.lane(account))
                                    : for_unlabelled.around(account, 0),
                 graph.neighbours(account).size(), row);
      },
      prefetch);
}

void NearbyLabels::remark_on(Workspace& workspace) const {
  if (!known(workspace).accounts().empty()) return;
  note("No account that the model knows is in this ledger. --labels can tell it of some.");
}

FamilyPtr NearbyLabels::with(const Labels& fresh) const {
  Classes classes;
  for (const Label& label : fresh) classes.emplace_back(label.address, label.abnormal);
  classes.insert(classes.end(), classes_.begin(), classes_.end());
  return std::make_shared<NearbyLabels>(std::move(classes));
}

std::span<const float> NearbyLabels::blank_row() {
  static const std::vector<float> row = [] {
    std::vector<float> values(all_features().size());
    fill_row({}, 1, values);
    return values;
  }();
  return row;
}

void NearbyLabels::save(Writer& writer) const {
  writer.value<uint64_t>(classes_.size());
  for (const auto& [address, abnormal] : classes_) {
    writer.text(address);
    writer.value<uint8_t>(abnormal);
  }
}

FamilyPtr fit_nearby_labels(Fitting& fitting) {
  const TrainingAccounts& training = fitting.training;
  NearbyLabels::Classes classes;
  for (size_t i = 0; i + training.presumed < training.accounts.size(); ++i) {
    classes.emplace_back(fitting.workspace.ledger().address(training.accounts[i]),
                         training.abnormal[i] != 0);
  }
  return std::make_shared<NearbyLabels>(std::move(classes));
}

FamilyPtr load_nearby_labels(Reader& reader) {
  NearbyLabels::Classes classes;
  for (auto left = reader.value<uint64_t>(); left > 0; --left) {
    std::string address = reader.text();
    classes.emplace_back(std::move(address), reader.value<uint8_t>() != 0);
  }
  return std::make_shared<NearbyLabels>(std::move(classes));
}

}  // namespace chainsift
