#include <filesystem>
#include <fstream>

#include "base/file.h"
#include "ledger/extend.h"
#include "watch/chain.h"
#include "watch/label_files.h"

namespace chainsift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Time kDay = 86400;

class Dealings : public Watched {
 protected:
  Dealings() {
    labels = {{"blocked", true, "sanctions", "ofac"},
              {"phisher", true, "phishing"},
              {"shop", false},
              {"unknown", true}};
    restart();
  }

  std::vector<std::string> alerts_of(const std::vector<Payment>& payments) {
    watcher->add(block_of(watcher->position().last_block().value_or(0) + 1, payments));
    std::vector<std::string> words;
    for (const nlohmann::json& alert : new_alerts()) {
      words.push_back(fmt::format("{}: {}", alert["bearing"].get<std::string>(),
                                  alert["summary"].get<std::string>()));
    }
    return words;
  }
};

TEST_F(Dealings, TellVictimsFromThoseWhoGain) {
  EXPECT_THAT(
      alerts_of({{"ann", "phisher", 5, 1},
                 {"phisher", "mule", 4, 2},
                 {"bob", "unknown", 1, 3},
                 {"shop", "blocked", 2, 4, "usdt"},
                 {"ann", "bob", 1, 5}}),
      ElementsAre(
          "loss: ann sent 5 coins to phisher, which is listed as phishing. It is probably a "
          "victim.",
          "risk: mule received 4 coins from phisher, which is listed as phishing. Nobody can "
          "refuse a transfer.",
          "neutral: bob sent 1 coins to unknown, which is listed as abnormal. It may be a victim.",
          "risk: shop sent 2 usdt to blocked, which is listed as sanctions, by ofac."));
  // Bait to someone who is out of pocket is no gain.
  EXPECT_THAT(alerts_of({{"phisher", "ann", 0.01, 6}}), ElementsAre(HasSubstr("loss: ann")));
  alerts_of({{"cy", "phisher", 90, 7, "usdt"}});
  EXPECT_THAT(alerts_of({{"phisher", "cy", 1, 8, "usdt"}}), ElementsAre(HasSubstr("loss: cy")));
}

TEST_F(Dealings, AreToldOnceADayAndOnlyIfSomethingMoves) {
  EXPECT_THAT(alerts_of({{"blocked", "ann", 0, 1}, {"blocked", "phisher", 3, 1}}), IsEmpty());
  EXPECT_EQ(alerts_of({{"ann", "blocked", 1, 2}, {"ann", "blocked", 2, 2}}).size(), 1);
  restart();
  EXPECT_THAT(alerts_of({{"ann", "blocked", 1, 3}}), IsEmpty());
  EXPECT_EQ(alerts_of({{"ann", "blocked", 1, kDay}}).size(), 1);
}

TEST_F(Dealings, AreNotHiddenByATrialPayment) {
  EXPECT_EQ(alerts_of({{"ann", "blocked", 0.001, 1}}).size(), 1);
  EXPECT_THAT(alerts_of({{"ann", "blocked", 500, 2}, {"ann", "blocked", 700, 2}}),
              ElementsAre(HasSubstr("sent 500")));
}

TEST_F(Dealings, AreToldThoughAFetchStoredThemFirst) {
  watcher.reset();
  Ledger fetched;
  fetched.append(block_of(1, {{"ann", "blocked", 1, 1}}).drafts);
  fetched.append(block_of(2, {{"bob", "blocked", 1, 2}}).drafts);
  StoreWriter(store).commit(fetched, "");
  restart();
  EXPECT_THAT(alerts_of({{"ann", "blocked", 1, 1}}), ElementsAre(HasSubstr("ann")));
  EXPECT_THAT(alerts_of({{"bob", "blocked", 1, 2}, {"cy", "blocked", 1, 2}}),
              ElementsAre(HasSubstr("bob"), HasSubstr("cy")));
  EXPECT_EQ(watcher->ledger().transfer_count(), 3);
  EXPECT_EQ(metrics.accounts_scored, 5);
}

TEST_F(Dealings, LeaveOutPoisoning) {
  const std::string real = "0x5a1e" + std::string(32, '7') + "beef";
  const std::string fake = "0x5a1e" + std::string(32, '3') + "beef";
  watcher->set_labels({{fake, true, "phishing"}});
  EXPECT_THAT(alerts_of({{"ann", real, 5, 1}, {fake, "ann", 1e-6, 2}}), IsEmpty());
  EXPECT_THAT(alerts_of({{"ann", fake, 5, 3}}), ElementsAre(HasSubstr("probably a victim")));
}

TEST_F(Dealings, ThatAKillLeftUncommittedComeAgainWithTheSameId) {
  alerts_of({{"ann", "blocked", 1, 1}});
  const std::string before = scratch.path("before");
  std::filesystem::copy(store, before);
  watcher->add(block_of(2, {{"bob", "blocked", 1, 2}}));
  watcher.reset();
  // All is written but the manifest.
  const std::string all = read_file(store + "/alerts.jsonl");
  write_file(store + "/chainsift-store", read_file(before + "/chainsift-store"));
  std::ofstream(store + "/alerts.jsonl", std::ios::app) << "{\"id\": \"half a li";
  restart();
  EXPECT_EQ(read_file(store + "/alerts.jsonl"), read_file(before + "/alerts.jsonl"));
  watcher->add(block_of(2, {{"bob", "blocked", 1, 2}}));
  EXPECT_EQ(read_file(store + "/alerts.jsonl"), all);

  write_file(store + "/alerts.jsonl", all.substr(0, all.size() - 9));
  EXPECT_THAT([&] { restart(); }, fails_with("alerts.jsonl is damaged"));
  std::filesystem::remove(store + "/alerts.jsonl");
  restart();
  EXPECT_EQ(watcher->position().alert_bytes, 0);
}

using Nonces = Watched;

TEST_F(Nonces, MakeThoseMetInMidLifePartialAndNobodyElse) {
  watcher.reset();
  std::vector<Payment> imported(8, {"known", "x", 1, 1});
  imported.push_back({"gapped", "x", 1, 1});
  StoreWriter(store).commit(ledger_of(imported), R"({"fetch":{"kept":1}})");
  restart();
  // A failed transaction has a nonce and no row.
  watcher->add(block_of(5, {{"old", "x", 1, 2}, {"new", "x", 1, 2}, {"gapped", "x", 1, 2}},
                        {{"old", 7}, {"new", 0}, {"clumsy", 0}, {"gapped", 3}, {"new", 1}}));
  restart();
  watcher->add(block_of(6, {{"clumsy", "x", 1, 3}, {"new", "x", 1, 3}, {"known", "x", 1, 3}},
                        {{"clumsy", 1}, {"new", 2}, {"known", 9}}));
  watcher->merge();
  EXPECT_THAT(watcher->position().vouched, IsEmpty());
  EXPECT_THAT(watcher->memo(), HasSubstr(R"("fetch":{"kept":1})"));

  Ledger joined = ledger_of({{"p", "q", 1, 1}});
  extend(joined, open_store(store).ledger);
  for (const Ledger& ledger : {open_store(store).ledger, joined}) {
    std::vector<std::string_view> partial;
    for (const Verdict& verdict : [&] {
           Workspace workspace(ledger, {});
           return score_accounts(nullptr, workspace, default_accounts(ledger, {}), {});
         }()) {
      if (verdict.status == Status::kPartialHistory)
        partial.push_back(ledger.address(verdict.account));
    }
    EXPECT_THAT(partial, testing::UnorderedElementsAre("old", "gapped"));
    EXPECT_EQ(default_accounts(ledger, {}).size(), ledger.account_count());
  }
}

TEST_F(Watched, AddsNoRowThatAnImportHas) {
  watcher.reset();
  Ledger imported;
  imported.append(block_of(5, {{"a", "b", 1, 1}}).drafts);
  StoreWriter(store).commit(imported, "");
  restart();
  EXPECT_EQ(watcher->highest_block(), 5);
  watcher->add(block_of(5, {{"a", "b", 1, 1}, {"b", "c", 1, 1}}));
  EXPECT_EQ(watcher->ledger().transfer_count(), 2);
  EXPECT_THAT([&] { watcher->set_chain("ethereum"); }, fails_with("not those of an EVM chain"));
}

const std::string kListed = "0x" + std::string(40, 'b');

TEST(LabelFiles, KeepAListThatAnErrorPageReplaces) {
  using enum LabelFiles::Change;
  const Scratch scratch;
  const std::string other = "0x" + std::string(40, 'c');
  const std::string path = scratch.write("list.txt", kListed + "\n");
  LabelFiles files(
      {path, scratch.write("more.txt", other + "\n"), scratch.write("bitcoin.txt", "1Boat\n")}, "",
      {});
  for (const std::string& wrong : {std::string("<html>\n<p>404</p>\n"), kListed.substr(2) + "\n"}) {
    scratch.write("list.txt", wrong);
    EXPECT_EQ(files.refresh(), kRefused) << wrong;
    EXPECT_THAT([&] { LabelFiles({path}, ""); }, fails_with("no label is of an EVM address"));
  }
  std::string utf16 = "\xff\xfe";
  for (const char letter : other + "\r\n") utf16 += {letter, '\0'};
  scratch.write("list.txt", utf16);
  scratch.write("bitcoin.txt", "1Another\n");
  EXPECT_EQ(files.refresh(), kTaken);
  EXPECT_EQ(files.given().labels.size(), 2);
}

TEST(LabelFiles, TakeAWholeChangeAndNoOther) {
  using enum LabelFiles::Change;
  const Scratch scratch;
  const std::string path = scratch.write("labels.csv", "address,label\nann,1\n" + kListed + ",1\n");
  LabelFiles files({path}, "", {});
  EXPECT_EQ(files.refresh(), kNone);
  for (const char* broken :
       {"", "address,label\n", "address,label\nann,1\nbo", "address,label\n\"a"}) {
    scratch.write("labels.csv", broken);
    EXPECT_EQ(files.refresh(), kRefused) << broken;
    EXPECT_EQ(files.refresh(), kNone);
    EXPECT_EQ(files.given().labels.size(), 2);
  }
  std::filesystem::remove(path);
  EXPECT_EQ(files.refresh(), kRefused);
  scratch.write("labels.csv", "address,label\n" + kListed + ",1\n");
  EXPECT_EQ(files.refresh(), kTaken);
  EXPECT_EQ(files.given().labels.size(), 1);

  LabelFiles patient({path}, "", std::chrono::hours(1));
  scratch.write("labels.csv", "address,label\ncy,1\n");
  EXPECT_EQ(patient.refresh(), kNone);
}

}  // namespace
}  // namespace chainsift
