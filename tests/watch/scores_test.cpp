#include <ranges>

#include "detect/trainer.h"
#include "simulate/simulation.h"
#include "watch/chain.h"

namespace chainsift {
namespace {

struct World {
  std::vector<Payment> payments;  // In time order.
  Labels labels;
  Model model;
};

const World& world() {
  static const World made = [] {
    const Simulation simulation =
        simulate({.accounts = 600, .abnormal_share = 0.15, .labelled_share = 0.5}, 1);
    World all{.labels = simulated_labels(simulation)};
    for (const SimulatedTransfer& one : simulation.regions | std::views::join) {
      all.payments.push_back({simulation.address(one.from), simulation.address(one.to),
                              one.units / kUnitsInCoin, one.time});
    }
    std::ranges::stable_sort(all.payments, {}, &Payment::time);
    const Ledger ledger = ledger_of(all.payments);
    Trainer trainer(ledger, choose_basis(ledger, {}, ""), 1);
    all.model =
        trainer.train(make_recipe("sift", {{"trees", "25"}}), match_labels(all.labels, ledger));
    all.model.reference = make_reference(all.model.pipeline, trainer.workspace(), 1);
    return all;
  }();
  return made;
}

using Scores = std::map<std::string, std::tuple<float, bool, Status>>;

Scores by_address(const Ledger& ledger, std::span<const Verdict> verdicts) {
  Scores scores;
  for (const Verdict& verdict : verdicts) {
    scores[std::string(ledger.address(verdict.account))] = {
        std::isnan(verdict.score) ? -1 : verdict.score, verdict.flagged, verdict.status};
  }
  return scores;
}

// As `score` does it.
Scores batch_scores(const Ledger& ledger, Model model, const Labels& labels) {
  model.pipeline.take_labels(labels);
  Workspace workspace(ledger, model.basis.view_of(ledger));
  return by_address(ledger, score_accounts(&model, workspace, all_accounts(ledger),
                                           match_labels(labels, ledger)));
}

class Rescoring : public Watched {
 protected:
  Rescoring() {
    model = world().model;
    restart();
  }

  // Everything that one block leads to.
  Scores add(Block number, const std::vector<Payment>& payments,
             std::vector<SentNonce> nonces = {}) {
    const std::vector<Verdict> quiet = watcher->add(block_of(number, payments, std::move(nonces)));
    Scores scores = by_address(watcher->ledger(), quiet);
    watcher->merge();
    const std::vector<Verdict> busy = watcher->score_waiting();
    scores.merge(by_address(watcher->ledger(), busy));
    return scores;
  }
};

TEST_F(Rescoring, EqualsABatchRunAfterAnySequenceOfBlocks) {
  Random random(7);
  std::vector<std::vector<Payment>> chain;
  std::map<Status, size_t> statuses;
  size_t reorganisations = 0;
  for (auto next = world().payments.begin(); next != world().payments.end();) {
    const size_t size =
        std::min<size_t>(random.below(world().payments.size() / 12), world().payments.end() - next);
    std::vector<Payment>& block = chain.emplace_back(next, next + size);
    next += size;
    std::vector<SentNonce> nonces;
    for (const Payment& real : random.sample(block, 3)) {
      nonces.push_back({real.from, random.below(2) * 1000});
      const std::string fake = real.to.substr(0, 8) + std::string(28, 'e') + real.to.substr(36);
      block.push_back({real.from, fake, 0, real.time + 1});
      block.push_back({real.to, real.from, 2, real.time, "token"});
    }
    if (random.chance(0.2)) {
      labels = random.sample(world().labels, 40);
      std::ranges::sort(labels, {}, &Label::address);
      watcher->set_labels(labels);
    }
    const Scores live = add(chain.size(), block, nonces);

    const Ledger stored = open_store(store).ledger;
    if (stored.transfer_count() == 0) continue;
    const Scores batch = batch_scores(stored, *model, labels);
    for (const auto& [address, score] : live) {
      ASSERT_EQ(score, batch.at(address)) << "block " << chain.size();
      ++statuses[std::get<Status>(score)];
    }
    const Graph graph(stored, {});
    for (const Payment& payment : block) {
      for (const std::string& end : {payment.from, payment.to}) {
        ASSERT_TRUE(live.contains(end) ||
                    graph.degree(*stored.find(end)).total() > kQuietTransfers);
      }
    }
    if (random.chance(0.2)) restart();
    if (chain.size() > 4 && random.chance(0.2)) {
      chain.resize(chain.size() - 1 - random.below(3));
      watcher->take_back_to(chain.size());
      ++reorganisations;
    }
  }
  EXPECT_GT(reorganisations, 1);
  EXPECT_EQ(statuses.size(), 5);

  // And the store is the ledger of the blocks that stayed.
  std::vector<Payment> kept;
  for (const auto& block : chain) kept.insert(kept.end(), block.begin(), block.end());
  const Scores at_once = batch_scores(ledger_of(kept), *model, labels);
  const Scores in_steps = batch_scores(watcher->ledger(), *model, labels);
  ASSERT_EQ(in_steps.size(), at_once.size());
  for (const auto& [address, score] : at_once) {
    EXPECT_NEAR(std::get<float>(in_steps.at(address)), std::get<float>(score), 1e-4);
  }
}

TEST_F(Rescoring, ComesToABusyAccountBeforeItHasGrownByA32nd) {
  Random random(1);
  size_t transfers = 0;
  size_t when_scored = 0;
  size_t skipped = 0;
  for (Block number = 1; transfers < 1200; ++number) {
    const std::vector<Payment> block(1 + random.below(1 + transfers / 24), {"a", "b", 1, number});
    transfers += block.size();
    if (add(number, block).contains("a")) when_scored = transfers;
    skipped += when_scored < transfers;
    ASSERT_LE(transfers, when_scored + (transfers > kQuietTransfers ? when_scored / 32 : 0));
  }
  EXPECT_GT(skipped, 5);
}

TEST_F(Rescoring, OfABusyAccountOutlastsARestart) {
  model->calibration.threshold = -1e9;
  restart();
  watcher->add(block_of(1, std::vector<Payment>(100, {"a", "b", 1, 5})));
  EXPECT_THAT(new_alerts(), testing::IsEmpty());
  restart();
  EXPECT_EQ(watcher->score_waiting(1).size(), 1);
  EXPECT_EQ(watcher->score_waiting().size(), 1);
  EXPECT_EQ(new_alerts().size(), 2);
}

TEST_F(Rescoring, AlertsOnceAndAgainOnlyAfterARetraction) {
  model->calibration.threshold = -1e9;
  restart();
  add(1, {{"x", "y", 1, 5}});
  new_alerts();
  add(2, {{"a", "x", 1, 6}});
  const std::vector<nlohmann::json> first = new_alerts();
  ASSERT_EQ(first.size(), 1);
  EXPECT_EQ(first[0]["address"], "a");
  restart();
  add(3, {{"a", "x", 1, 7}});
  watcher->take_back_to(2);
  watcher->score_waiting();
  EXPECT_THAT(new_alerts(), testing::IsEmpty());

  restart();
  watcher->take_back_to(1);
  add(2, {{"a", "y", 1, 6}});
  const std::vector<nlohmann::json> later = new_alerts();
  ASSERT_EQ(later.size(), 2);
  EXPECT_EQ(later[0]["retracts"], first[0]["id"]);
  EXPECT_EQ(later[1]["address"], "a");
  EXPECT_NE(later[1]["id"], first[0]["id"]);
}

double metric(const WatchMetrics& metrics, const std::string& name) {
  const std::string text = metrics.text();
  const size_t found = text.find("\nchainsift_" + name + " ");
  return found == std::string::npos ? NAN : std::stod(text.substr(text.find(' ', found)));
}

TEST_F(Rescoring, ShowsDriftOnlyWhereThereIsSome) {
  const std::string feature = "feature_drift{feature=\"all_senders\"}";
  model = parse_model(model_bytes(*model), "a copy");
  restart();
  EXPECT_THAT(metric(metrics, "score_drift"), testing::IsNan());
  add(1, world().payments);
  EXPECT_LT(metric(metrics, "score_drift"), 0.1);
  EXPECT_LT(metric(metrics, feature), 0.1);

  std::vector<Payment> pairs;
  pairs.reserve(20'000);
  for (Time i = 0; i < 20'000; ++i)
    pairs.push_back({fmt::format("a{}", i / 8), fmt::format("b{}", i / 8), 1, i});
  add(2, pairs);
  EXPECT_GT(metric(metrics, "score_drift"), 0.25);
  EXPECT_GT(metric(metrics, feature), 0.25);
}

}  // namespace
}  // namespace chainsift
