#include "ledger/ledger.h"

#include <set>

#include "base/random.h"
#include "ledger/address.h"
#include "ledger/labels.h"
#include "support/files.h"

namespace chainsift {
namespace {

using Lines = std::multiset<std::string>;

template <class Holder>
std::string line(const Holder& holder, const Transfer& t) {
  return fmt::format("{} {} {} {} {} {} {} {}", holder.address(t.from), holder.address(t.to),
                     holder.assets()[t.asset].id, t.amount ? t.amount->to_string() : "-", t.time,
                     t.block, t.hash[3], t.index);
}

Lines lines(const Ledger& ledger) {
  Lines all;
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      all.insert(line(ledger, segment.transfer(row)));
    }
  }
  return all;
}

// The transfers depend on the seed alone, however many drafts share them.
std::vector<Draft> random_drafts(uint64_t seed, size_t count, Lines& expected) {
  Random random(seed);
  std::vector<Draft> drafts(count);
  for (size_t row = 0; row < 2000; ++row) {
    Draft& draft = drafts[row % count];
    Transfer t{.from = draft.account(fmt::format("a{}", random.below(900 * seed))),
               .to = draft.account(fmt::format("a{}", random.below(30)))};
    if (random.chance(0.2)) t.asset = draft.asset({fmt::format("t{}", random.below(3 * seed))});
    if (random.chance(0.8)) t.amount = Amount(random.bits() >> random.below(20), -18);
    if (random.chance(0.5)) t.time = t.block = t.index = t.hash[3] = random.below(200);
    draft.add(t);
    if (random.chance(0.1)) {
      draft.drop(draft.size() - 1);
    } else {
      expected.insert(line(draft, t));
    }
  }
  return drafts;
}

TEST(Ledger, NumbersAccountsByKeyHoweverTheRowsArrive) {
  Lines expected;
  Lines ignored;
  Ledger one;
  Ledger many;
  one.append(random_drafts(1, 1, expected));
  many.append(random_drafts(1, 7, ignored));
  EXPECT_EQ(lines(one), expected);
  EXPECT_EQ(lines(many), expected);
  ASSERT_EQ(one.account_count(), many.account_count());
  for (AccountId account = 0; account < one.account_count(); ++account) {
    ASSERT_EQ(one.address(account), many.address(account));
    ASSERT_EQ(one.key(account), address_key(one.address(account)));
    ASSERT_EQ(many.find(one.address(account)), account);
    ASSERT_TRUE(account == 0 || one.key(account - 1) < one.key(account));
  }
}

TEST(Ledger, AppendsAndTakesBack) {
  Lines expected;
  Ledger ledger;
  ledger.append(random_drafts(1, 2, expected));
  const Ledger before = ledger;
  ledger.append({});
  ledger.append(random_drafts(2, 3, expected));
  ledger.set_subjects({{.account = 3, .gap = Gap::kPage}, {.account = 1}});
  EXPECT_EQ(lines(ledger), expected);
  EXPECT_EQ(ledger.assets().size(), 7);
  for (AccountId account = 0; account < ledger.account_count(); ++account) {
    ASSERT_EQ(ledger.find(ledger.address(account)), account);
  }
  EXPECT_EQ(ledger.history(1), History::kWhole);
  EXPECT_EQ(ledger.history(2), History::kFragment);
  EXPECT_EQ(ledger.history(3), History::kPartial);

  ledger.take_back();
  EXPECT_EQ(lines(ledger), lines(before));
  EXPECT_EQ(ledger.account_count(), before.account_count());
  EXPECT_EQ(ledger.assets().size(), before.assets().size());
  EXPECT_EQ(ledger.history(1), History::kUnknown);
}

TEST(Ledger, FiltersTransfersWithTheirAccountsAndLabels) {
  std::vector<Draft> drafts(1);
  Draft& draft = drafts[0];
  draft.add({draft.account("a"), draft.account("b"), kNativeAsset, Amount(15, -1), 10});
  draft.add({draft.account("b"), draft.account("c"), kNativeAsset, Amount(2), 20});
  Ledger ledger;
  ledger.set_chain("bsc");
  ledger.append(std::move(drafts));
  ledger.set_subjects({{*ledger.find("b")}});
  EXPECT_EQ(ledger.totals()[kNativeAsset].to_string(), "3.5");
  EXPECT_THAT([&] { ledger.set_chain("tron"); }, fails_with("bsc"));

  const Ledger early =
      ledger.filtered([](const Segment& s, size_t row) { return s.time[row] < 15; });
  EXPECT_EQ(early.account_count(), 2);
  EXPECT_EQ(early.segments()[0].amount[0], 1.5);
  EXPECT_EQ(early.assets()[kNativeAsset].symbol, "BNB");
  EXPECT_THAT(early.subjects(), testing::ElementsAre(*early.find("b")));
  const Labels labels = {{"c"}, {"a"}};
  ASSERT_EQ(match_labels(labels, early).size(), 1);
  EXPECT_EQ(match_labels(labels, early)[0].label->address, "a");
}

}  // namespace
}  // namespace chainsift
