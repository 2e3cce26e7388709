#include <set>

#include "detect/trainer.h"
#include "ingest/read_labels.h"
#include "server/served.h"
#include "simulate/simulation.h"

namespace chainsift {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kShop = "0x5a1e" + std::string(32, '7') + "beef";

class SmallApi : public testing::Test {
 protected:
  std::vector<std::string> alerts(const std::string& query) const {
    const json page = served.get("/api/alerts?" + query).json();
    std::vector<std::string> addresses;
    addresses.reserve(page.at("alerts").size());
    for (const json& row : page.at("alerts")) addresses.push_back(row["account"]["address"]);
    return addresses;
  }

  Scratch scratch;
  Ledger ledger = ledger_of({{"thief", "mule", 10, 1},
                             {"mule", "me", 4, 2},
                             {"me", kShop, 1, 3},
                             {"0x5a1e" + std::string(32, '3') + "beef", "me", 0, 4},
                             {"me", "blocked", 2, 5},
                             {"me", "a/b c", 1, 6, "token"}});
  Served served{ledger,
                std::nullopt,
                {{"absent", true, "hack", "list"},
                 {"blocked", true, "sanctions", "ofac"},
                 {"thief", true, "hack", "case 7"}},
                scratch.path("verdicts.csv")};
};

// Checks a value against a schema of openapi.json, and gives the keys that the schema describes.
std::set<std::string> conform(const json& spec, const json& schema, const json& value) {
  if (schema.contains("$ref")) {
    return conform(spec, spec.at(json::json_pointer(schema["$ref"].get<std::string>().substr(1))),
                   value);
  }
  if (schema.contains("anyOf"))
    return conform(spec, schema["anyOf"][value.is_null() ? 1 : 0], value);
  std::set<std::string> keys;
  if (schema.contains("allOf")) {
    for (const json& part : schema["allOf"]) keys.merge(conform(spec, part, value));
    return keys;
  }
  const std::string type = schema.at("type").dump();
  EXPECT_THAT(type,
              HasSubstr(value.is_number_integer() && type == "\"integer\"" ? "integer"
                                                                           : value.type_name()));
  if (schema.contains("enum")) {
    EXPECT_THAT(schema["enum"].dump(), HasSubstr(value.dump()));
  }
  const auto check = [&](const json& inner, const json& item) {
    const size_t described = conform(spec, inner, item).size();
    EXPECT_EQ(described, item.is_object() ? item.size() : 0) << item.dump();
  };
  for (size_t i = 0; value.is_array() && i < value.size(); ++i) check(schema.at("items"), value[i]);
  if (!value.is_object()) return keys;
  const json& named = schema.contains("properties") ? schema["properties"] : value;
  for (const auto& [key, inner] : named.items()) {
    check(schema.value("additionalProperties", inner), value.at(key));
    keys.insert(key);
  }
  return keys;
}

TEST_F(SmallApi, AnswersAsItsDescriptionSays) {
  const json spec = served.get("/api/openapi.json").json();
  ASSERT_EQ(spec.at("paths").size(), 8);
  served.decide("mule", "confirm", "seen");
  for (const auto& [path, methods] : spec["paths"].items()) {
    SCOPED_TRACE(path);
    const json& operation = methods.front();
    std::string target = path + (path == "/api/alerts" ? "?view=all" : "?");
    if (const size_t at = path.find('{'); at != std::string::npos) target.replace(at, 9, "me");
    for (const json& parameter : operation.value("parameters", json::array())) {
      if (!parameter.contains("schema") || !parameter["schema"].contains("default")) continue;
      const json& usual = parameter["schema"]["default"];
      if (parameter["name"] == "view") continue;
      target += fmt::format("&{}={}", parameter["name"].get<std::string>(),
                            usual.is_string() ? usual.get<std::string>() : usual.dump());
    }
    const Reply reply = methods.contains("get") ? served.get(target) : served.decide("me", "clear");
    ASSERT_EQ(reply.status, 200) << reply.body;
    const json& schema = operation["responses"]["200"]["content"]["application/json"]["schema"];
    EXPECT_EQ(conform(spec, schema, reply.json()).size(), reply.json().size());
  }
}

TEST_F(SmallApi, FindsAccountsHoweverTheyAreSpelled) {
  EXPECT_EQ(served.get("/api/accounts/0x5A1E" + kShop.substr(6)).json()["address"], kShop);
  EXPECT_EQ(served.get("/api/accounts/a%2Fb%20c").json()["address"], "a/b c");
  EXPECT_EQ(served.get("/api/accounts/absent").json()["flagged"], true);
  EXPECT_EQ(served.get("/api/accounts/nobody").status, 404);
  EXPECT_EQ(served.get("/api/accounts/%ff%00").status, 404);
  EXPECT_EQ(served.get("/api/accounts/me/transfers").json()["transfers"][2]["poisoning"],
            "zero-value");
}

TEST_F(SmallApi, SortsFiltersSearchesAndExportsTheQueue) {
  served.decide("mule", "clear", "=Payroll, says \"HR\"");
  EXPECT_THAT(alerts(""), IsEmpty());
  EXPECT_THAT(alerts("view=listed&sort=last"), ElementsAre("blocked", "thief"));
  EXPECT_THAT(alerts("view=listed&sort=last&ascending=true"), ElementsAre("thief", "blocked"));
  EXPECT_THAT(alerts("view=all&sort=transfers&limit=2"), ElementsAre("me", "mule"));
  EXPECT_THAT(alerts("view=all&sort=counterparties&offset=1&limit=1"), ElementsAre("mule"));
  EXPECT_THAT(alerts("view=all&offset=99"), IsEmpty());
  EXPECT_THAT(alerts("view=all&min-score=0.5&sort=last"), ElementsAre("blocked", "thief"));
  EXPECT_THAT(alerts("view=all&search=5A1E77"), ElementsAre(kShop));
  EXPECT_THAT(alerts("view=all&search=OFAC"), ElementsAre("blocked"));
  EXPECT_THAT(alerts("view=all&search=payroll"), ElementsAre("mule"));
  EXPECT_THAT(served.get("/api/alerts?view=reviewed&format=csv").body,
              HasSubstr("mule,0,false,cleared,2,2,1970-01-01T00:00:02Z,,review,\"'=Payroll, says"));
}

TEST_F(SmallApi, MeasuresExposureToAnAccountOnceItIsConfirmed) {
  const auto source = [&] {
    const json all = served.get("/api/accounts/me/explanation").json();
    return all["exposure"]["received"]["categories"][0];
  };
  EXPECT_EQ(source()["indirect"], 4);
  served.decide("mule", "confirm", "", "laundering");
  EXPECT_EQ(source()["category"], "laundering");
  EXPECT_EQ(source()["direct"], 4);
  served.decide("mule", "clear");
  EXPECT_EQ(source()["bearing"], "neutral");
  served.decide("mule", "reopen");
  EXPECT_EQ(source()["category"], "hack");
}

TEST_F(SmallApi, RefusesBadRequestsWithAReason) {
  for (const auto& [target, reason] :
       Headers{{"alerts?sort=age", "sort takes one of"},
               {"alerts?limit=5000", "at most 1000"},
               {"alerts?colour=red", "no parameter 'colour'"},
               {"accounts/me/trace?hops=50", "hops up to 20"},
               {"accounts/me/trace?work=2000001", "work up to"},
               {"accounts/me/explanation?work=2000001", "work up to"},
               {"accounts/me/trace?asset=gold", "no asset"}}) {
    const Reply reply = served.get("/api/" + target);
    EXPECT_EQ(reply.status, 400) << target;
    EXPECT_THAT(reply.body, HasSubstr(reason));
  }
  for (const std::string& body :
       {std::string("{"), std::string(9000, '['), std::string(R"({"address":"me"})"),
        std::string(R"({"address":"me","verdict":1})")}) {
    EXPECT_EQ(served.post(body).status, 400);
  }
  EXPECT_EQ(served.decide("me", "clear", std::string(2001, 'n')).status, 400);
  EXPECT_EQ(served.decide("me", "clear", std::string(20'000, 'n')).status, 413);
  EXPECT_EQ(served.decide("nobody", "clear").status, 404);
  EXPECT_EQ(served.decide("blocked", "clear").status, 409);
  EXPECT_EQ(served.get("/api/verdicts").status, 405);
  EXPECT_EQ(served.get("/../CMakeLists.txt").status, 404);
  EXPECT_EQ(served.get("/api/status").json()["counts"]["reviewed"], 0);
}

TEST_F(SmallApi, ServesThePageToItsOwnHostAndOriginOnly) {
  const Reply page = served.get("/");
  EXPECT_THAT(page.body, HasSubstr("app.js"));
  EXPECT_THAT(page.head, HasSubstr("Content-Security-Policy: default-src 'self'"));
  const auto status = [&](Headers headers) {
    return served.get("/api/status", std::move(headers)).status;
  };
  for (const char* host : {"localhost:9", "[::1]:9", "127.0.0.1"})
    EXPECT_EQ(status({{"Host", host}}), 200);
  for (const char* host :
       {"other.example", "localhost.other.example:80", "127.0.0.1.other.example"}) {
    EXPECT_EQ(status({{"Host", host}}), 403) << host;
  }
  EXPECT_EQ(status({{"Host", "localhost:9"}, {"Origin", "http://localhost:9"}}), 200);
  EXPECT_EQ(status({{"Host", "localhost:9"}, {"Origin", "http://localhost:8"}}), 403);
  EXPECT_EQ(status({{"Origin", "null"}}), 403);
  EXPECT_EQ(status({{"Sec-Fetch-Site", "cross-site"}}), 403);
  const std::string verdict = R"({"address":"me","verdict":"clear"})";
  EXPECT_EQ(served.post(verdict, {{"Origin", "http://other.example"}}).status, 403);
  EXPECT_EQ(served.post(verdict, {{"Content-Type", "text/plain"}}).status, 415);
  EXPECT_THAT(alerts("view=reviewed"), IsEmpty());
  EXPECT_THAT([&] { HttpServer("127.0.0.1", served.port(), Guard("127.0.0.1", "", {})); },
              fails_with("cannot listen"));
}

TEST_F(SmallApi, AsksForItsToken) {
  const std::string token = "0123456789abcdef";
  const Served guarded(ledger, std::nullopt, {}, scratch.path("other.csv"), token);
  EXPECT_EQ(guarded.get("/").status, 200);
  EXPECT_EQ(guarded.get("/api/accounts/me").status, 401);
  EXPECT_EQ(guarded.get("/%61pi/accounts/me").status, 401);
  EXPECT_EQ(guarded.decide("me", "clear").status, 401);
  EXPECT_EQ(guarded.get("/api/status", {{"Authorization", "Bearer 0123456789abcdeF"}}).status, 401);
  EXPECT_EQ(guarded.get("/api/status", {{"Authorization", "Bearer " + token}}).status, 200);

  // A guard opens no socket.
  EXPECT_THAT([] { Guard("0.0.0.0", "", {}); }, fails_with("needs a token"));
  EXPECT_THAT([] { Guard("127.0.0.1", "", {"desk.example"}); }, fails_with("needs a token"));
  EXPECT_THAT([] { Guard("0.0.0.0", "short", {}); }, fails_with("at least 16"));
  const Guard open("0.0.0.0", token, {"desk.example"});
  EXPECT_FALSE(open.refusal({.host = "Desk.example:443"}));
  EXPECT_FALSE(open.refusal({.host = "192.0.2.1:8377"}));
  EXPECT_TRUE(open.refusal({.host = "other.example"}));
}

TEST(Api, GivesTheScoresThatTheLabelsAndItsVerdictsGive) {
  const Scratch scratch;
  const Simulation simulation =
      simulate({.accounts = 500, .abnormal_share = 0.2, .labelled_share = 0.6}, 1);
  const Ledger ledger = simulated_ledger(simulation);
  const Labels labels = simulated_labels(simulation);
  Trainer trainer(ledger, choose_basis(ledger, {}, ""), 1);
  const Model model =
      trainer.train(make_recipe("sift", {{"trees", "15"}}), match_labels(labels, ledger));
  const auto scores = [&](const Labels& fresh) {
    Model told = model;
    told.pipeline.take_labels(fresh);
    Workspace workspace(ledger, model.basis.view_of(ledger));
    std::map<std::string, std::pair<float, bool>> all;
    for (const Verdict& one :
         score_accounts(&told, workspace, all_accounts(ledger), match_labels(fresh, ledger))) {
      all[std::string(ledger.address(one.account))] = {one.score, one.flagged};
    }
    return all;
  };
  const auto pair_of = [](const json& account) {
    return std::pair(account.at("score").get<float>(), account.at("flagged").get<bool>());
  };

  const Served served(ledger, model, {}, scratch.path("verdicts.csv"));
  const auto before = scores({});
  const json open = served.get("/api/alerts?limit=10").json().at("alerts");
  ASSERT_EQ(open.size(), 10);
  EXPECT_NE(open[0]["reason"], "");
  for (const json& alert : open) {
    EXPECT_EQ(pair_of(alert["account"]), before.at(alert["account"]["address"]));
    served.decide(alert["account"]["address"].get<std::string>(), "clear");
  }

  const auto after = scores(read_labels({scratch.path("verdicts.csv")}));
  size_t moved = 0;
  for (const auto& [address, expected] : after) {
    if (expected == before.at(address)) continue;
    ++moved;
    EXPECT_EQ(pair_of(served.get("/api/accounts/" + address).json()), expected);
  }
  EXPECT_GT(moved, open.size());
  while (served.get("/api/status").json()["rescoring"] == true) std::this_thread::yield();
  const json all = served.get("/api/alerts?view=all&limit=1000").json().at("alerts");
  ASSERT_EQ(all.size(), after.size());
  for (const json& row : all) {
    EXPECT_EQ(pair_of(row["account"]), after.at(row["account"]["address"]));
  }
}

TEST_F(SmallApi, SaysThatAnAddressWithNoTransferIsListed) {
  const Reply reply = served.get("/api/accounts/absent/explanation");
  EXPECT_EQ(reply.status, 404);
  EXPECT_THAT(reply.body, HasSubstr("listed as hack, by list"));
}

TEST_F(SmallApi, KnowsAMixerThatIsNeitherListedNorCleared) {
  const Served mixed(ledger, std::nullopt, {}, scratch.path("v.csv"), "",
                     {{"mule", false, "mixer"}});
  EXPECT_EQ(mixed.get("/api/accounts/mule").json()["status"], "too-little-history");
  EXPECT_EQ(mixed.get("/api/accounts/me/explanation").json()["exposure"]["received"]["risk"], 4);
  EXPECT_EQ(mixed.get("/api/accounts/thief/trace").json()["step_count"], 1);
}

}  // namespace
}  // namespace chainsift
