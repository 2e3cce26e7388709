#include <numeric>
#include <set>

#include "base/parallel.h"
#include "features/catalogue.h"
#include "features/link_sample.h"
#include "features/spread.h"
#include "support/ledgers.h"
#include "support/torch_reference.h"

namespace chainsift {
namespace {

std::vector<AccountId> everyone(const Ledger& ledger) {
  std::vector<AccountId> accounts(ledger.account_count());
  std::iota(accounts.begin(), accounts.end(), 0);
  return accounts;
}

// What every family promises.
class EveryFamily : public testing::TestWithParam<std::string> {
 protected:
  EveryFamily() {
    TrainingAccounts training{everyone(ledger)};
    for (const AccountId account : training.accounts) {
      training.abnormal.push_back(account % 3 == 0);
      training.weights.push_back(1);
    }
    FeatureSettings quick;
    quick.epochs = quick.gcn_steps = 1;
    fitted = FamilyFitter(workspace, quick, 1).fit(GetParam(), training);
    rows = workspace.rows(fitted.family, everyone(ledger));
  }

  Random random{3};
  std::vector<Payment> payments = random_payments(400, 330, random);
  Ledger ledger = ledger_of(payments);
  Workspace workspace{ledger, {kNativeAsset}};
  NamedFamily fitted;
  Matrix rows;
};

TEST_P(EveryFamily, GivesNamedFiniteRowsThatSurviveSavingAndStandAlone) {
  std::set<std::string> names;
  for (const Feature& feature : fitted.family->features()) {
    names.insert(feature.name);
    EXPECT_TRUE(feature.sentence.ends_with('.'));
  }
  ASSERT_EQ(names.size(), rows.cols());
  for (const float value : rows.values()) ASSERT_TRUE(std::isfinite(value));
  EXPECT_NE(rows, Matrix(rows.rows(), rows.cols()));

  Writer writer;
  fitted.save(writer);
  Reader reader(writer.bytes());
  const FamilyPtr loaded = NamedFamily::load(reader).family;
  EXPECT_TRUE(reader.at_end());
  for (AccountId account = 0; account < ledger.account_count(); account += 7) {
    Workspace fresh(ledger, {kNativeAsset});
    ASSERT_EQ(fresh.rows(loaded, {&account, 1}), take_rows(rows, {&account, 1}));
  }
}

TEST_P(EveryFamily, GivesTheSameRowsSideBySideWhenAllAreExpected) {
  const std::vector<AccountId> accounts = everyone(ledger);
  Workspace fresh(ledger, {kNativeAsset});
  fresh.rows(fitted.family, std::span(accounts).last(9));
  fresh.expect(accounts.size());
  fresh.rows(fitted.family, std::span(accounts).first(1));
  Matrix together(rows.rows(), rows.cols());
  parallel_tasks(accounts.size(), [&](size_t i) {
    std::ranges::copy(fresh.rows(fitted.family, {&accounts[i], 1}).values(),
                      together.row(i).begin());
  });
  EXPECT_EQ(together, rows);
}

TEST_P(EveryFamily, SeesNoCalendarAndNothingBeyondItsReach) {
  // A chain hangs from the graph, and its far end gains a transfer.
  const int length = fitted.family->reach() + 1;
  payments.push_back({"a0", "chain0", 1, 1'600'000'000});
  for (int i = 0; i < length; ++i) {
    payments.push_back(
        {fmt::format("chain{}", i), fmt::format("chain{}", i + 1), 1, 1'600'000'000});
  }
  const auto row_of_first_link = [&] {
    const Ledger changed = ledger_of(payments);
    const AccountId account = *changed.find("chain0");
    return Workspace(changed, {kNativeAsset}).rows(fitted.family, {&account, 1});
  };
  const Matrix before = row_of_first_link();
  payments.push_back({fmt::format("chain{}", length), "stranger", 50, 1'600'009'000});
  for (Payment& payment : payments) payment.time += 7 * 86400 * 150;
  EXPECT_EQ(row_of_first_link(), before);
}

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const FamilyKind& kind : family_kinds()) names.emplace_back(kind.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EveryFamily, testing::ValuesIn(family_names()));

TEST(Catalogue, RefusesAnotherVersionOfAFamily) {
  Writer writer;
  writer.text("statistical");
  writer.value<uint32_t>(99);
  Reader reader(writer.bytes());
  EXPECT_THAT([&] { NamedFamily::load(reader); }, fails_with("version 99 of the 'statistical'"));
}

TEST(NeighbourMeans, MatchTheirPlainTwin) {
  Random random(4);
  const Ledger ledger = ledger_of(random_payments(40, 90, random));
  Workspace workspace(ledger, {kNativeAsset});
  const FamilyPtr means = FamilyFitter(workspace, {}, 1).fit("neighbour-means").family;
  Writer writer;
  means->save(writer);
  Reader reader(writer.bytes());
  std::vector<Matrix> hops = {GraphInput(reader).compute(workspace, everyone(ledger))};
  for (int hop = 0; hop < 2; ++hop) {
    Matrix next(hops.back().rows(), hops.back().cols());
    for (const AccountId account : everyone(ledger)) {
      const auto neighbours = workspace.graph().neighbours(account);
      for (const Neighbour& neighbour : neighbours) {
        for (size_t c = 0; c < next.cols(); ++c) {
          next(account, c) +=
              hops.back()(neighbour.account, c) / static_cast<float>(neighbours.size());
        }
      }
    }
    hops.push_back(next);
  }
  expect_close(workspace.rows(means, everyone(ledger)), join_columns(std::span(hops).subspan(1)));
}

// Rows that are looked up by account.
struct FixedRows : Family {
  Matrix all;

  std::vector<Feature> features() const override { return numbered_features("x", all.cols(), ""); }
  int reach() const override { return 0; }
  Matrix compute(Workspace& /*workspace*/, std::span<const AccountId> accounts) const override {
    return take_rows(all, accounts);
  }
};

TEST(GraphConvolution, MatchesEquationsNineAndTenInPyTorch) {
  const nlohmann::json reference = torch_reference("gcn");
  std::vector<Payment> payments;
  for (const auto& link : reference["links"]) payments.push_back({link[0].dump(), link[1].dump()});
  payments.push_back(payments.front());  // A says only whether two accounts dealt.
  const Ledger ledger = ledger_of(payments);
  Workspace workspace(ledger, {});
  const Graph& graph = workspace.graph();
  std::vector<uint32_t> node_of;
  for (const AccountId account : everyone(ledger))
    node_of.push_back(ledger.address(account)[0] - '0');
  const auto by_account = [&](const char* key) {
    return take_rows(to_matrix(reference[key]), node_of);
  };
  const auto features = std::make_shared<FixedRows>();
  features->all = by_account("features");
  const Matrix spread = workspace.rows(convolved(features), everyone(ledger));

  Samples own;
  Samples around;
  own.clear(3);
  around.clear(4);
  for (const AccountId account : everyone(ledger)) {
    std::ranges::copy(spread.row(account), own.add_row().begin());
    for (const AccountId other : everyone(ledger)) {
      if (other != account && !graph.linked(account, other)) continue;
      *std::ranges::copy(spread.row(other), around.add_row().begin()).out =
          static_cast<float>(convolution_weight(graph, account, other));
    }
    for (Samples* samples : {&own, &around}) {
      samples->end_sequence();
      samples->end_sample();
    }
  }
  Random random(5);
  const auto two_layers = make_encoder({Architecture::kTwoLayerGcn, 4, 4, 3}, random);
  set_parameters(two_layers->parameters(), reference);
  expect_close(two_layers->forward(around, false), by_account("two_layers"));
  const auto one_layer = make_encoder({Architecture::kOneLayerGcn, 3, 1, 4}, random);
  set_parameters(one_layer->parameters(), reference);
  const Matrix embeddings = one_layer->forward(own, false);
  expect_close(embeddings, by_account("one_layer"));

  // The sampled loss against the exact one over all n x n pairs.
  const LinkSample sample = sample_links(graph, 20'000, random);
  std::vector<uint32_t> ends;
  for (const LinkExample& example : sample.examples) {
    ends.insert(ends.end(), {sample.accounts[example.first], sample.accounts[example.second]});
  }
  Matrix gradient;
  const double exact = reference["loss"];
  EXPECT_NEAR(link_loss(take_rows(embeddings, ends), sample.examples, gradient), exact,
              0.01 * exact);
}

// The sequences that T2GAT reads, checked through what does and does not change its output.
TEST(T2gat, ReadsEachPairsLatestTransfersInOrder) {
  Random random(6);
  const Ledger training_ledger = ledger_of(random_payments(30, 200, random));
  Workspace training_space(training_ledger, {kNativeAsset});
  FeatureSettings settings;
  settings.sequence_length = 2;
  settings.epochs = 1;
  const FamilyPtr t2gat = FamilyFitter(training_space, settings, 1)
                              .fit("t2gat", {{0, 1, 2, 3}, {1, 0, 1, 0}, {1, 1, 1, 1}})
                              .family;
  const auto embed = [&](double first, double second, double third, const char* partner = "b") {
    const Ledger ledger = ledger_of({{"b", "a", first, 100},
                                     {"b", "a", second, 200},
                                     {"a", "c", 4, 250},
                                     {partner, "a", third, 900}});
    const AccountId account = *ledger.find("a");
    return Workspace(ledger, {kNativeAsset}).rows(t2gat, {&account, 1});
  };
  EXPECT_EQ(embed(1, 2, 3), embed(70, 2, 3));
  EXPECT_NE(embed(1, 2, 3), embed(1, 3, 2));
  EXPECT_NE(embed(1, 2, 3, "c"), embed(70, 2, 3, "c"));
}

}  // namespace
}  // namespace chainsift
