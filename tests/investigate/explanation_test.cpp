#include "investigate/inquiry.h"
#include "investigate/reports.h"

namespace chainsift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Labels kLabels = {{"phisher", true, "phishing", "reports.csv"},
                        {"ponzi", true, "ponzi"},
                        {"blocked", true, "sanctions", "ofac.txt"},
                        {"bazaar", true, "darknet market"},
                        {"bank", false, "exchange"},
                        {"friend", false}};

// "category bearing direct+indirect"
std::vector<std::string> rows_of(const Explanation& explanation, bool sent) {
  std::vector<std::string> rows;
  for (const CategoryExposure& one : explanation.exposure.at(sent).categories) {
    rows.push_back(fmt::format("{} {} {:g}+{:g}", one.category, bearing_name(one.bearing),
                               one.direct, one.indirect));
  }
  return rows;
}
std::vector<std::string> received(const Explanation& all) { return rows_of(all, false); }
std::vector<std::string> sent(const Explanation& all) { return rows_of(all, true); }

std::string findings(const Explanation& explanation, Bearing bearing) {
  std::string text;
  for (const Finding& finding : explanation.findings) {
    if (finding.bearing == bearing) text += finding.words;
  }
  return text;
}

TEST(Exposure, SharesFundsAmongCategoriesWithPathsAndSources) {
  const Inquiry inquiry({{"phisher", "mule", 6, 1},
                         {"bank", "mule", 2, 2},
                         {"mule", "me", 4, 3},
                         {"phisher", "me", 1, 4},
                         {"stranger", "me", 5, 5}},
                        kLabels);
  const Explanation all = inquiry.explain("me");
  EXPECT_THAT(received(all), ElementsAre("phishing risk 1+3", "exchange neutral 0+1"));
  EXPECT_THAT(findings(all, Bearing::kRisk), HasSubstr("40.0% of what it received"));
  const std::vector<Step>& path = all.exposure[0].categories[0].routes.at(0).path;
  ASSERT_EQ(path.size(), 2);
  EXPECT_EQ(inquiry.ledger.address(path[0].sender(Direction::kBackward)), "phisher");
  EXPECT_EQ(inquiry.ledger.address(path[1].sender(Direction::kBackward)), "mule");
  EXPECT_THAT(explanation_text(inquiry.scene, inquiry.known, all), HasSubstr("reports.csv"));
  EXPECT_THAT(received(inquiry.explain("me", {.hops = 1})), ElementsAre("phishing risk 1+0"));
}

TEST(Exposure, ReportsASlightIndirectShareWithoutAlarm) {
  const Inquiry inquiry(
      {{"phisher", "shop", 1, 1}, {"bank", "shop", 199, 2}, {"shop", "me", 10, 3}}, kLabels);
  EXPECT_THAT(findings(inquiry.explain("me"), Bearing::kRisk), IsEmpty());
  EXPECT_THAT(findings(inquiry.explain("me"), Bearing::kNeutral), HasSubstr("0.5% of what"));
  EXPECT_THAT(findings(inquiry.explain("shop"), Bearing::kRisk), HasSubstr("0.5% of what"));
}

TEST(Exposure, IsNotPassedOnByAnAccountKnownToBeNormal) {
  const Inquiry inquiry({{"phisher", "friend", 5, 1}, {"friend", "me", 5, 2}}, kLabels);
  EXPECT_THAT(received(inquiry.explain("me")), ElementsAre("normal neutral 5+0"));
}

TEST(Exposure, ShowsMoneyLostToAScamAsALoss) {
  const Inquiry inquiry({{"me", "phisher", 3, 1},
                         {"me", "ponzi", 10, 2},
                         {"ponzi", "me", 4, 3},
                         {"winner", "ponzi", 1, 1},
                         {"ponzi", "winner", 5, 4},
                         {"employer", "me", 13, 0}},
                        kLabels);
  const Explanation victim = inquiry.explain("me");
  EXPECT_THAT(sent(victim), ElementsAre("ponzi loss 10+0", "phishing loss 3+0"));
  EXPECT_THAT(received(victim), ElementsAre("ponzi neutral 4+0"));
  EXPECT_EQ(victim.lost, 9);
  EXPECT_THAT(findings(victim, Bearing::kLoss), HasSubstr("It lost 9 coins to 2 listed scams"));
  EXPECT_THAT(findings(victim, Bearing::kRisk), IsEmpty());

  EXPECT_THAT(sent(inquiry.explain("employer")),
              ElementsAre("ponzi neutral 0+10", "phishing neutral 0+3"));
  EXPECT_THAT(received(inquiry.explain("winner")), ElementsAre("ponzi risk 5+0"));
  EXPECT_EQ(inquiry.explain("winner").lost, 0);
}

TEST(Exposure, DoesNotTakeCustomersOrAccomplicesForVictims) {
  const Inquiry inquiry({{"me", "bazaar", 2, 1}, {"ponzi", "phisher", 7, 1}}, kLabels);
  EXPECT_THAT(sent(inquiry.explain("me")), ElementsAre("darknet market risk 2+0"));
  EXPECT_THAT(sent(inquiry.explain("ponzi")), ElementsAre("phishing risk 7+0"));
  EXPECT_EQ(inquiry.explain("ponzi").lost, 0);
}

TEST(Exposure, CallsItALossOnlyWhereTheCategoryTakesVictims) {
  const auto dealing = [](const std::string& category, double got_back) {
    return Inquiry({{"other", "me", got_back, 1}, {"me", "other", 100, 2}},
                   {{"other", true, category}})
        .explain("me");
  };
  EXPECT_EQ(dealing("phishing", 5).lost, 100);
  EXPECT_THAT(findings(dealing("phishing", 5), Bearing::kLoss), HasSubstr("probably a victim"));
  EXPECT_EQ(dealing("hack", 0).lost, 100);
  EXPECT_EQ(dealing("ponzi", 99).lost, 1);
  for (const Explanation& all : {dealing("hack", 1), dealing("phishing", 99),
                                 dealing("child abuse material", 0), dealing("", 99)}) {
    EXPECT_EQ(all.lost, 0);
    EXPECT_THAT(findings(all, Bearing::kRisk), HasSubstr("100.0% of what it sent"));
  }
  for (const Explanation& all : {dealing("", 0), dealing("my blocklist", 0), dealing("bad", 0)}) {
    EXPECT_EQ(all.lost, 0);
    EXPECT_THAT(findings(all, Bearing::kRisk), IsEmpty());
    EXPECT_THAT(findings(all, Bearing::kNeutral), HasSubstr("may be a victim"));
  }
}

TEST(Exposure, FindsRiskInOtherAssetsAndNamesThoseLeftOut) {
  std::vector<Payment> payments = {{"blocked", "mule", 500, 1, "token"},
                                   {"mule", "me", 250, 2, "token"},
                                   {"mule", "me", 250, 3, "token"}};
  payments.insert(payments.end(), 4, {"bank", "me", 1, 1});
  const Inquiry few(payments, kLabels);
  EXPECT_THAT(findings(few.explain("me"), Bearing::kRisk),
              HasSubstr("100.0% of the token that it received came from listed accounts"));
  EXPECT_THAT(findings(few.explain("me"), Bearing::kNeutral), IsEmpty());
  EXPECT_THAT(findings(few.explain("me", {.asset = "native"}), Bearing::kRisk), IsEmpty());
  EXPECT_THAT(findings(few.explain("me", {.work = 3}), Bearing::kNeutral),
              HasSubstr("not fully checked in token."));

  for (int i = 0; i < 9; ++i) payments.push_back({"spammer", "me", 1, 5, fmt::format("spam{}", i)});
  const Explanation many = Inquiry(payments, kLabels).explain("me");
  EXPECT_THAT(findings(many, Bearing::kRisk), HasSubstr("blocked (sanctions)"));
  EXPECT_EQ(many.unchecked_assets.size(), 2);
}

TEST(Exposure, ReportsAnEmptyTransferFromASanctionedAccountAsNeutral) {
  const Explanation all =
      Inquiry({{"blocked", "me", 0, 1}, {"blocked", "me", 0, 1, "token"}, {"bank", "me", 3, 2}},
              kLabels)
          .explain("me");
  EXPECT_THAT(findings(all, Bearing::kRisk), IsEmpty());
  EXPECT_THAT(findings(all, Bearing::kNeutral), HasSubstr("2 transfers of zero value"));
}

TEST(Explanation, SaysWhyThereIsNoScoreOrNoFlag) {
  const Inquiry inquiry({{"me", "phisher", 3, 1}}, kLabels);
  const auto explained = [&](float score, Status status, Shield shield) {
    const Verdict verdict{*inquiry.ledger.find("me"), score, false, status, shield};
    return explain_account(inquiry.scene, inquiry.known, {verdict, {}, true}, {});
  };
  EXPECT_THAT(findings(explained(0.4, Status::kScored, Shield::kVictim), Bearing::kNeutral),
              HasSubstr("Not flagged: it gained nothing"));
  EXPECT_THAT(explanation_text(inquiry.scene, inquiry.known,
                               explained(NAN, Status::kTooLittleHistory, Shield::kNone)),
              HasSubstr("too little of its history"));
  EXPECT_THAT(explanation_text(inquiry.scene, inquiry.known, inquiry.explain("me")),
              HasSubstr("there is no model."));
}

TEST(Exposure, CountsSanctionsInBothDirectionsAndEveryAsset) {
  const Inquiry inquiry({{"blocked", "me", 1, 1},
                         {"me", "blocked", 5, 2},
                         {"me", "broker", 2, 3},
                         {"broker", "blocked", 2, 4},
                         {"other", "bank", 1, 5},
                         {"other", "blocked", 900, 6, "token"}},
                        kLabels);
  const Explanation all = inquiry.explain("me");
  EXPECT_THAT(received(all), ElementsAre("sanctions risk 1+0"));
  EXPECT_THAT(sent(all), ElementsAre("sanctions risk 5+2"));
  EXPECT_EQ(all.lost, 0);
  EXPECT_THAT(findings(inquiry.explain("other"), Bearing::kRisk),
              HasSubstr("1 sanctioned account: 1 transfer sent"));
  EXPECT_THAT(sent(inquiry.explain("other", {.asset = "token"})),
              ElementsAre("sanctions risk 900+0"));
}

TEST(Exposure, ShowsPoisoningAsSuchAndAddsNothingForIt) {
  const std::string shop = "0x5a1e" + std::string(32, '7') + "beef";
  const std::string fake = "0x5a1e" + std::string(32, '3') + "beef";
  std::vector<Payment> payments = {{"bank", "me", 50, 1},
                                   {"me", shop, 20, 2},
                                   {fake, "me", 0.0001, 3},
                                   {"me", fake, 0, 4},
                                   {"me", fake, 20, 5, "counterfeit"}};
  Labels labels = kLabels;
  labels.push_back({fake, true, "sanctions"});
  const Inquiry inquiry(payments, labels);
  const Explanation all = inquiry.explain("me");
  EXPECT_THAT(received(all), ElementsAre("exchange neutral 50+0"));
  EXPECT_THAT(sent(all), IsEmpty());
  EXPECT_THAT(all.dealings, IsEmpty());
  EXPECT_THAT(findings(all, Bearing::kRisk), IsEmpty());
  EXPECT_THAT(findings(all, Bearing::kNeutral), HasSubstr("3 address-poisoning transfers"));
  ASSERT_EQ(all.look_alikes.size(), 1);
  EXPECT_EQ(inquiry.ledger.address(all.look_alikes[0].first.imitated), shop);
  EXPECT_THAT(inquiry.trace(fake).steps, IsEmpty());
  EXPECT_THAT(findings(inquiry.explain(fake), Bearing::kRisk), HasSubstr("imitates"));

  payments.push_back({"me", fake, 25, 6});
  EXPECT_THAT(findings(Inquiry(payments).explain("me"), Bearing::kLoss),
              HasSubstr("It paid 25 coins to addresses that imitate"));
}

TEST(Explanation, SumsUpTheHistory) {
  const Inquiry inquiry({{"a", "me", 10, 100},
                         {"me", "b", 4, 5000},
                         {"me", "b", 1, 9000},
                         {"me", "me", 7, 9001},
                         {"phisher", "me", 3, 9500, "token"}},
                        kLabels);
  const Explanation all = inquiry.explain("me");
  EXPECT_EQ(std::tuple(all.first, all.last, all.counterparty_count), std::tuple(100, 9500, 3));
  EXPECT_EQ(std::tuple(all.turnover.receipts, all.turnover.received, all.turnover.sent),
            std::tuple(2, 10, 5));
  std::vector<double> balances;
  balances.reserve(all.timeline.size());
  for (const Period& period : all.timeline) balances.push_back(period.balance);
  EXPECT_THAT(balances, ElementsAre(10, 6, 5));
  std::vector<std::string_view> parties;
  parties.reserve(all.counterparties.size());
  for (const Counterparty& one : all.counterparties) {
    parties.push_back(inquiry.ledger.address(one.account));
  }
  EXPECT_THAT(parties, ElementsAre("phisher", "a", "b"));
  EXPECT_EQ(all.assets.size(), 2);
}

TEST(Explanation, ListsDealingsInALedgerWithNoAmounts) {
  const Explanation all = Inquiry({{"me", "blocked"}, {"me", "phisher"}}, kLabels).explain("me");
  EXPECT_THAT(all.exposure, IsEmpty());
  EXPECT_EQ(all.dealings.size(), 2);
  EXPECT_THAT(findings(all, Bearing::kRisk), HasSubstr("sanctioned"));
  EXPECT_THAT(findings(all, Bearing::kLoss), IsEmpty());
}

TEST(Reports, KeepNamesAsText) {
  const std::string name = "<script>\x1b[2J\xff";
  const Inquiry inquiry({{"me", name, 1, 1, name}}, {{name, true, name, name}});
  const Explanation all = inquiry.explain("me");
  for (const std::string& markup :
       {case_file(inquiry.scene, inquiry.known, all, {{"input", name}}),
        trace_graphml(inquiry.scene, inquiry.known, inquiry.trace("me"))}) {
    EXPECT_THAT(markup, HasSubstr("&lt;script&gt;"));
    for (const char* raw : {"<script>", "\x1b", "\xff"}) EXPECT_THAT(markup, Not(HasSubstr(raw)));
  }
  for (const std::string& text : {explanation_text(inquiry.scene, inquiry.known, all),
                                  explanation_json(inquiry.scene, inquiry.known, all, {}),
                                  trace_text(inquiry.scene, inquiry.known, inquiry.trace("me"))}) {
    EXPECT_THAT(text, HasSubstr("<script>"));
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  }
}

}  // namespace
}  // namespace chainsift
