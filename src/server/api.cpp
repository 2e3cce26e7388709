#include "server/api.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/strip.h>

#include <ctime>
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "base/text.h"
#include "investigate/json.h"
#include "investigate/reports.h"
#include "server/files.h"
#include "server/queue.h"

namespace chainsift {
namespace {

constexpr int kMostHops = 20;
constexpr uint64_t kMostWork = 2'000'000;
constexpr int kMostRows = 1000;
constexpr size_t kLongestNote = 2000;
constexpr size_t kLongestCategory = 100;

Option format_option(std::string& format, const std::string& other) {
  format = "json";
  return {.name = "format", .field = &format, .choices = {"json", other}};
}

Option limit_option(int& limit) { return {"limit", &limit, "", 1, kMostRows}; }

// One request, answered from one standing.
class Exchange {
 public:
  Exchange(Desk& desk, const Flags& record, const Request& request)
      : desk_(desk), scene_(desk.scene()), record_(record), request_(request) {}

  Response status() const {
    read_query({});
    size_t open = 0;
    for (const Verdict& verdict : now_->scores) open += is_open(verdict);
    const auto listed = std::ranges::count_if(now_->known->labelled(),
                                              [](const auto& one) { return one.label->abnormal; });
    Json record = Json::object();
    for (const auto& [name, value] : record_) record[name] = value;
    return reply({{"chain", scene_.ledger().chain()},
                  {"transfers", scene_.ledger().transfer_count()},
                  {"counts",
                   {{"open", open},
                    {"reviewed", now_->reviews.size()},
                    {"listed", listed},
                    {"all", now_->scores.size()}}},
                  {"rescoring", now_->stale},
                  {"live", now_->live},
                  {"verdicts", desk_.verdicts_path()},
                  {"record", record}});
  }

  Response alerts() const {
    constexpr size_t kMostReasons = 100;
    QueueQuery query;
    std::string format;
    read_query(query.options() + Options{format_option(format, "csv")});
    if (format == "json" && query.limit > kMostRows) {
      fail("limit is at most {}, unless format is csv", kMostRows);
    }
    const QueuePage page = find_alerts(scene_, *now_, query);
    if (format == "csv") {
      return {200, alerts_csv(scene_, *now_, page.accounts), "text/csv", "alerts.csv"};
    }
    std::vector<AccountId> open;
    for (const AccountId account : page.accounts) {
      if (is_open(now_->scores[account]) && open.size() < kMostReasons) open.push_back(account);
    }
    const std::vector<std::string> reasons = desk_.main_reasons(open);
    const Graph& graph = scene_.usual_graph();
    Json rows = Json::array();
    size_t next = 0;
    for (const AccountId account : page.accounts) {
      rows.push_back(
          {{"account", view().account(account)},
           {"transfers", graph.degree(account).total()},
           {"counterparties", graph.neighbours(account).size()},
           {"last", time_json(last_time(graph, account))},
           {"reason", next < open.size() && open[next] == account ? reasons[next++] : ""}});
    }
    return reply({{"total", page.total}, {"alerts", rows}});
  }

  Response account() const {
    read_query({});
    const std::string& typed = request_.path[2];
    if (const auto id = scene_.ledger().find(typed)) return account_reply(*id);
    // Whoever screens an address must hear that it is listed, though it has no transfer here.
    const Label* label = label_of(now_->known->labels(), typed);
    if (label == nullptr) throw absent(typed);
    Json object = {{"address", label->address}};
    JsonView::add_verdict(verdict_of_label(0, *label), object);
    object["review"] = nullptr;
    object["label"] = JsonView::label(classify(*label));
    return reply(object);
  }

  Response explanation() const {
    FollowSettings settings = exposure_settings();
    std::string format;
    read_query(settings.options() + Options{format_option(format, "html")});
    check(settings);
    const Explanation all =
        explain_account(scene_, *now_->known, desk_.assess(subject()), settings);
    if (format == "json") return reply(view().explanation(all));
    Flags record = record_ + values_of(settings.options());
    for (auto& [name, value] : record) {
      if (name == "made") value = format_time(static_cast<Time>(std::time(nullptr)));
    }
    record.emplace_back("verdicts", fmt::format("{} ({})", desk_.verdicts_path(),
                                                counted(now_->reviews.size(), "account")));
    if (const auto review = now_->reviews.find(all.account); review != now_->reviews.end()) {
      record.emplace_back("reviewer's note", review->second.note);
    }
    return {200, case_file(scene_, *now_->known, all, record), "text/html; charset=utf-8",
            "case.html"};
  }

  Response counterparties() const {
    std::string asked;
    int limit = 10;
    read_query({{"asset", &asked}, limit_option(limit)});
    const AccountId id = subject();
    const std::optional<AssetId> asset = scene_.asset_for(id, asked);
    const Graph graph = scene_.graph(asset);
    return reply({{"asset", view().asset(asset)},
                  {"total", graph.neighbours(id).size()},
                  {"counterparties",
                   view().counterparties(main_counterparties(graph, *now_->known, id, limit))}});
  }

  Response transfers() const {
    int offset = 0;
    int limit = 50;
    read_query({{"offset", &offset, "", 0, 2e9}, limit_option(limit)});
    const AccountId id = subject();
    const std::vector<LedgerRow> rows = scene_.usual_graph().rows(id);
    Json list = Json::array();
    for (size_t i = offset; i < rows.size() && std::ssize(list) < limit; ++i) {
      list.push_back(view().transfer(rows[rows.size() - 1 - i], id));
    }
    return reply({{"total", rows.size()}, {"transfers", list}});
  }

  Response trace() const {
    constexpr size_t kMostGraphSteps = 100'000;
    TraceSettings settings{.follow = {.work = kMostWork / 2}};
    std::string format;
    int limit = 100;
    read_query(settings.options() + Options{format_option(format, "graphml"), limit_option(limit)});
    check(settings.follow);
    const Trace found = trace_funds(scene_, *now_->known, subject(), settings);
    if (format == "json") return reply(view().trace(found, limit));
    if (found.steps.size() > kMostGraphSteps) {
      fail("this trace has {}, and the server writes at most {}. Use `chainsift trace`",
           counted(found.steps.size(), "step"), with_commas(kMostGraphSteps));
    }
    return {200, trace_graphml(scene_, *now_->known, found), "application/graphml+xml",
            "trace.graphml"};
  }

  Response decide() {
    read_query({});
    // Nothing here nests, and copying a deeply nested value would overflow the stack.
    const auto flat = [](int depth, Json::parse_event_t, Json&) {
      if (depth > 1) fail("send an object of texts");
      return true;
    };
    const Json body = Json::parse(request_.body, flat, false);
    if (!body.is_object()) fail("send a JSON object with an address and a verdict");
    std::string address, verdict;
    Review review{};
    Flags fields;
    for (const auto& [name, value] : body.items()) {
      if (!value.is_string()) fail("{} must be text", name);
      fields.emplace_back(name, value.get<std::string>());
    }
    read(fields, {{"address", &address},
                  {.name = "verdict", .field = &verdict, .choices = {"confirm", "clear", "reopen"}},
                  {"category", &review.category},
                  {"note", &review.note}});
    if (address.empty() || verdict.empty()) fail("give an address and a verdict");
    if (review.note.size() > kLongestNote || review.category.size() > kLongestCategory) {
      fail("a note may have {} bytes, and a category {}", kLongestNote, kLongestCategory);
    }
    const AccountId id = find(address);
    review.abnormal = verdict == "confirm";
    desk_.decide(id, verdict == "reopen" ? std::nullopt : std::optional(review));
    now_ = desk_.standing();
    return account_reply(id);
  }

 private:
  static Response reply(const Json& json) { return {200, json_text(json)}; }

  Refusal absent(std::string_view typed) const {
    if (const Label* label = label_of(now_->known->labels(), typed)) {
      return {404, words_for_absent(*label)};
    }
    return {404, fmt::format("the ledger has no transfer of {}", typed)};
  }

  static void read(const Flags& given, const Options& options) {
    for (const auto& [name, value] : given) {
      const auto option = std::ranges::find(options, name, &Option::name);
      if (option == options.end()) fail("there is no parameter '{}'", name);
      option->set(value);
    }
  }
  void read_query(const Options& options) const { read(request_.query, options); }

  static void check(const FollowSettings& settings) {
    if (settings.hops > kMostHops || settings.work > kMostWork) {
      fail("the server takes hops up to {} and work up to {}. `chainsift trace` goes further",
           kMostHops, kMostWork);
    }
  }

  AccountId find(const std::string& typed) const {
    const std::optional<AccountId> id = scene_.ledger().find(typed);
    if (!id) throw absent(typed);
    return *id;
  }
  AccountId subject() const { return find(request_.path[2]); }

  JsonView view() const {
    return {scene_, *now_->known, [this](AccountId id, Json& object) {
              JsonView::add_verdict(now_->scores[id], object);
              Json& review = object["review"];
              const auto found = now_->reviews.find(id);
              if (found == now_->reviews.end()) return;
              review = {{"verdict", found->second.abnormal ? "confirm" : "clear"},
                        {"note", found->second.note},
                        {"time", time_json(found->second.time)}};
            }};
  }

  Response account_reply(AccountId id) const {
    Json object = view().account(id);
    if (now_->stale || now_->live) JsonView::add_verdict(desk_.verdict(id), object);
    return reply(object);
  }

  Desk& desk_;
  const Scene& scene_;
  const Flags& record_;
  const Request& request_;
  std::shared_ptr<const Standing> now_ = desk_.standing();
};

struct Endpoint {
  std::string_view method;
  std::vector<std::string_view> path;  // A star stands for any one part.
  std::function<Response(Exchange&)> answer;
  bool heavy = false;
};

const Endpoint* route_to(const std::vector<std::string>& path) {
  static const std::vector<Endpoint> routes = {
      {"GET", {"api", "accounts", "*"}, &Exchange::account},
      {"GET", {"api", "accounts", "*", "explanation"}, &Exchange::explanation, true},
      {"GET", {"api", "accounts", "*", "counterparties"}, &Exchange::counterparties, true},
      {"GET", {"api", "accounts", "*", "transfers"}, &Exchange::transfers, true},
      {"GET", {"api", "accounts", "*", "trace"}, &Exchange::trace, true},
      {"GET", {"api", "alerts"}, &Exchange::alerts, true},
      {"GET", {"api", "status"}, &Exchange::status},
      {"POST", {"api", "verdicts"}, &Exchange::decide},
  };
  const auto fits = [](std::string_view own, std::string_view part) {
    return own == "*" || own == part;
  };
  const auto found = std::ranges::find_if(
      routes, [&](const Endpoint& route) { return std::ranges::equal(route.path, path, fits); });
  return found == routes.end() ? nullptr : &*found;
}

}  // namespace

Api::Api(Desk& desk, Flags record)
    : desk_(desk), record_(std::move(record)), heavy_turns_(std::max(2, thread_count())) {}

Response Api::answer(const Request& request) {
  const Endpoint* route = route_to(request.path);
  std::optional<Response> file = route != nullptr ? std::nullopt : embedded_file(request.path);
  if (route == nullptr && !file) {
    return error_response(404, "there is nothing here; /api/openapi.json lists what there is");
  }
  if (const std::string_view method = file ? "GET" : route->method; request.method != method) {
    return error_response(405, fmt::format("use {}", method));
  }
  if (file) return *std::move(file);

  if (route->heavy) heavy_turns_.acquire();
  const absl::Cleanup end_turn = [&] {
    if (route->heavy) heavy_turns_.release();
  };
  try {
    Exchange exchange(desk_, record_, request);
    return route->answer(exchange);
  } catch (const Refusal& refusal) {
    return error_response(refusal.status, refusal.what());
  } catch (const Error& error) {
    // An option's message spells it as on the command line.
    return error_response(400, absl::StripPrefix(error.what(), "--"));
  }
}

}  // namespace chainsift
