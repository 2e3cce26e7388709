#include "base/progress.h"
#include "ingest/read_labels.h"
#include "ingest/reading.h"

namespace chainsift {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

class LabelFiles : public Reading, Reporter {
 protected:
  void SetUp() override { set_reporter(this); }
  void TearDown() override { set_reporter(nullptr); }

  // Each as "a 1 category", with an EVM address cut down to its letter.
  Texts labels(const Files& files) {
    Texts paths;
    for (const auto& [name, text] : files) paths.push_back(write(name, text));
    all = read_labels(paths, "", &report);
    Texts lines;
    for (const Label& label : all) {
      lines.push_back((label.address.size() == 42 ? label.address.substr(2, 1) : label.address) +
                      (label.abnormal ? " 1" : " 0") + (label.category.empty() ? "" : " ") +
                      label.category);
    }
    return lines;
  }
  Texts labels_in(const std::string& text) { return labels({{"file", text}}); }

  Labels all;
  LabelReport report;
  std::string noted;

 private:
  void note(std::string_view text) override { noted += text; }
  void started(std::string_view) override {}
  void progress(std::string_view, double) override {}
  void finished() override {}
};

const std::string kReview = "address,label,category,source,note,time\n";
const std::string kWhen = ",2024-05-06T07:08:09Z\n";

TEST_F(LabelFiles, TakeFlagsInAnySpelling) {
  for (const char* text :
       {"address,label\n@A,1\n@b,0\n", "Label;Account;x\r\nTRUE; @a ;1\r\nfalse;@B;2\r\n",
        "My labels\n\naddress,is_fraud\n@a,yes\n@b,no\n@c,\n", "@a,1\n@b,0\n",
        "Contract,Ponzi\n@a,1E+00\n@b,0.00\n", "address,label\n=\"@a\",1.0\n'@b,0.0\n",
        R"({"@a": 1, "@b": false})",
        R"([{"address": "@a", "label": true}, {"address": "@b", "label": 0}])"}) {
    EXPECT_EQ(labels_in(text), (Texts{"a 1", "b 0"})) << text;
  }
}

TEST_F(LabelFiles, TakeWordsAndRefuseThoseTheyDoNotKnow) {
  EXPECT_EQ(labels_in("address,label\n@a,Phishing\n@b,not fraud\n@c,exchange\n@d,unknown\n"),
            (Texts{"a 1 Phishing", "b 0 not fraud", "c 0 exchange"}));
  EXPECT_EQ(report.undecided, 1);
  EXPECT_THAT([&] { labels_in("address,label\n@a,1\n@b,2\n"); }, fails_with("row 3"));
  EXPECT_THAT([&] { labels_in("address,evil\n@a,1\n@b,0\n"); }, fails_with("rename it to label"));
  EXPECT_THAT([&] { labels_in("label\n1\n0\n"); }, fails_with("only column"));
  EXPECT_THAT([&] { labels_in(""); }, fails_with("empty"));
}

TEST_F(LabelFiles, TakeLists) {
  for (const char* text :
       {"@A\n@b\n@a", "# Ours\n@a  # seen in May\r\n\n@b\n", "address\n@a\n@b\n",
        "Addresses to block:\n@a, @b\n", "Blocked:\n@a\n@b", R"(["@a", "@B"])",
        R"({"evil.example": ["@a", "@b"]})", "```json\n[\"@a\",\n\"@b\"\n]\n```"}) {
    EXPECT_EQ(labels_in(text), (Texts{"a 1", "b 1"})) << text;
  }
  EXPECT_EQ(labels_in("1BoatSLRHtKNngkdXEeobR76b53LETtpyT\n"),
            Texts{"1BoatSLRHtKNngkdXEeobR76b53LETtpyT 1"});
  labels_in("@a\n0xbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\n");
  EXPECT_THAT(noted, says("mistyped in 1 label"));
}

TEST_F(LabelFiles, KeepCategoriesAndSources) {
  EXPECT_EQ(
      labels({{"mew.json", R"([{"address":"@A","comment":"Fake token","date":"2018-11-06"}])"},
              {"1.csv", "address,etherscan_tag,etherscan_labels,is_contract\n@b,F1,heist,False"},
              {"2.csv", "banned_address,wallet_tag,data_source\n@c,Fake_Phishing1,a-list\n"},
              {"3.csv",
               "contract_address,contract_tag,contract_creator,source,"
               "contract_creator_etherscan_label\n@d,Exploiter 1,@e,a table,exploit\n"}}),
      (Texts{"a 1 Fake token", "b 1 heist", "c 1 Fake_Phishing1", "d 1 exploit"}));
  EXPECT_EQ(all[0].source, "mew.json");
  EXPECT_EQ(all[2].source, "a-list");
}

TEST_F(LabelFiles, KnowSanctions) {
  for (const char* name : {"sanctioned_addresses_ETH.txt", "OFAC-2024.txt", "ofac/ETH.txt"}) {
    EXPECT_EQ(labels({{name, "@a\n"}}), Texts{"a 1 sanctions"}) << name;
  }
  EXPECT_EQ(labels({{"ofac/ours.txt", "@a\n"}}), Texts{"a 1"});
  EXPECT_EQ(labels_in("1,\"X\",-0- ,\"Digital Currency Address - ETH @A; alt. Digital Currency "
                      "Address - ETH 0xbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\"\n"),
            Texts{"a 1 sanctions"});
}

TEST_F(LabelFiles, NeverTurnABenignTagAbnormal) {
  EXPECT_EQ(labels_in("title: T\ncategory: exchange\nsource: a page\ntags:\n- address: @A\n"
                      "- address: '@b '\n  abuse: scam\n- address: @c\n  category: mixing_service\n"
                      "- address: @d\n  abuse: sanction\n"),
            (Texts{"a 0 exchange", "b 1 scam", "d 1 sanctions"}));
  EXPECT_EQ(all[0].source, "a page");
  EXPECT_EQ(labels_in("category: black_list\ntags:\n- address: @a\n"), Texts{"a 1 black_list"});
  const std::string directory = ",Address,Name Tag,Balance,Txn Count\n0,@a,Aave: Router,0 ETH,7\n";
  EXPECT_EQ(labels({{"aave.csv", directory}}), Texts{});
  EXPECT_EQ(labels({{"phish-hack.csv", directory}}), Texts{"a 1 phish-hack"});
  EXPECT_EQ(labels({{"x.json", R"({"@a": "Fake_Phishing1", "@b": "", "@c": "Lazarus"})"}}).size(),
            3);
  EXPECT_EQ(labels({{"allowlist.txt", "@a\n"}}), Texts{"a 0 allowlist"});
  EXPECT_EQ(labels({{"addresses-lightlist.json", R"([{"address":"@a","comment":"Donations"}])"}}),
            Texts{"a 0 Donations"});
  EXPECT_EQ(labels({{"wallets.txt", "@a\n"}}), Texts{"a 1"});
}

TEST_F(LabelFiles, MakeAnAccountAbnormalForAnyAbnormalTrade) {
  EXPECT_EQ(labels_in("Source,Target,Trade_Id,Bitcoins,Money,Money_Rate,Date,label\n"
                      "1,2,7,1,1,1,2011/4/1,0\n2,3,8,1,1,1,2011/4/1,1\n2,4,9,1,1,1,2011/4/1,0\n"),
            (Texts{"1 0", "2 1", "3 1", "4 0"}));
}

TEST_F(LabelFiles, LetTheUserClearAnAccountUnlessItIsSanctioned) {
  Files files = {{"own.csv", "address,label\n@a,0\n@b,0\n@c,0\n@d,1\n"},
                 {"scams.txt", "@a\n@b\n"},
                 {"ofac.txt", "@b\n@e\n"},
                 {"review.csv", kReview + "@d,0,,," + kWhen + "@e,0,,," + kWhen}};
  for (int turn = 0; turn < 4; ++turn) {
    std::ranges::rotate(files, files.begin() + 1);
    EXPECT_EQ(labels(files), (Texts{"a 0", "b 1 sanctions", "c 0", "d 0", "e 1 sanctions"}));
    EXPECT_EQ(report.conflicts.size(), 4);
  }
  EXPECT_THAT(noted, says("Labels conflict for 4 accounts"));
  EXPECT_EQ(labels_in("address,label\n@a,1\n@a,0\n"), Texts{"a 1"});
}

TEST_F(LabelFiles, TakeAReviewsLastVerdict) {
  const std::string rows = "@a,1,scam,review," + kWhen + "@A,0,,review," + kWhen + "@b,0,,," +
                           kWhen + "@b,,,,undone" + kWhen + "'=1+1,1,,," + kWhen;
  EXPECT_EQ(labels({{"review", kReview + rows}, {"list", "@b\n"}}),
            (Texts{"a 0", "b 1", "=1+1 1"}));
  EXPECT_EQ(report.conflicts, Texts{});
  EXPECT_EQ(labels_in(kReview), Texts{});
}

TEST_F(LabelFiles, IgnoreAReviewsTornLastLine) {
  const std::string before = kReview + "@a,1,,," + kWhen;
  const std::string row = spelt_out("@a,0,,review,\"two\nlines, \"\"quoted\"\"\"" + kWhen);
  for (size_t size = 1; size < row.size() - 1; ++size) {
    EXPECT_EQ(labels_in(before + row.substr(0, size)), Texts{"a 1"}) << size;
  }
  EXPECT_THAT(noted, says("ignored the last line"));
  EXPECT_EQ(labels_in(before + row.substr(0, row.size() - 1)), Texts{"a 0"});
  EXPECT_THAT([&] { labels_in(before + "@b,1,,,\"open\n@c,1,,," + kWhen); },
              fails_with("never closed"));
}

TEST_F(LabelFiles, ANameBesideAListedAddressDoesNotClearIt) {
  const Texts both = {"a 1 sanctions", "b 1 sanctions"};
  EXPECT_EQ(labels({{"ofac.txt", "@a Garantex exchange\n@b Tornado Cash\n"}}), both);
  EXPECT_EQ(labels({{"sanctions.csv", "address,type\n@a,exchange\n@b,mixer\n"}}), both);
  EXPECT_EQ(labels({{"blocklist.txt", "@a Suex exchange\n@b normal\n"}}),
            (Texts{"a 1 Suex exchange", "b 0 normal"}));
}

TEST_F(LabelFiles, VictimsAndClearedAccountsAreNotAccused) {
  EXPECT_EQ(labels_in("address,type\n@a,phishing\n@b,victim\n@c,reported by victim\n"),
            (Texts{"a 1 phishing", "c 1 reported by victim"}));
  EXPECT_EQ(labels({{"phishing_victims.txt", "@a\n"}, {"known_good.txt", "@b\n"}}),
            Texts{"b 0 known_good"});
  EXPECT_EQ(labels_in("address,label\n@a,cleared of fraud\n"), Texts{"a 0 cleared of fraud"});
}

}  // namespace
}  // namespace chainsift
