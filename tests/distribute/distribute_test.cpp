#include "base/caller.h"
#include "detect/builtin.h"
#include "detect/score_file.h"
#include "detect/trainer.h"
#include "distribute/driver.h"
#include "distribute/local_cluster.h"
#include "distribute/scores.h"
#include "distribute/training.h"
#include "features/nearby_labels.h"
#include "simulate/simulation.h"
#include "support/files.h"

namespace chainsift::distribute {
namespace {

constexpr std::string_view kToken = "0xdac17f958d2ee523a2206206994597c13d831ec7";

struct Shape {
  uint64_t seed = 1;
  size_t accounts = 1500;
  size_t hub_parties = 1200;
  bool amounts = true, times = true;
};

// A simulated ledger in three files, with all that a partition might get wrong by itself: a hub,
// poisoning, tokens, ties, transfers to oneself, and repeats in different files.
class World {
 public:
  explicit World(const Shape& shape) : shape_(shape), random_(shape.seed) {
    const Simulation simulation = simulate(
        {.accounts = shape.accounts, .abnormal_share = 0.1, .labelled_share = 0.3, .days = 120},
        shape.seed);
    labels = simulated_labels(simulation);
    for (const auto& region : simulation.regions) {
      for (const SimulatedTransfer& t : region) {
        const std::string from = simulation.address(t.from), to = simulation.address(t.to);
        const bool in_token = random_.chance(0.05);
        add(from, to, fmt::format("{}e-5", t.units), t.time, in_token ? kToken : "");
        if (random_.chance(0.01)) poison(from, to, t.time);
        if (random_.chance(0.005)) add(from, from, "1.5", t.time);
      }
    }
    const auto someone = [&] { return simulation.address(random_.below(shape.accounts)); };
    const auto some_day = [&]() -> Time { return kSimulationStart + 86400 * random_.below(120); };
    for (size_t i = 0; i < shape.hub_parties; ++i) {
      const std::string party = i % 2 == 0 ? someone() : fmt::format("customer {}", i);
      add(party, "hub", "123456789.123456789123456789", some_day());
      if (i % 3 == 0) add("hub", party, "2", some_day());
    }
    // Quiet accounts among themselves make long trails, cycles and triangles.
    for (size_t i = 0; i < 900; ++i) {
      const size_t from = random_.below(500);
      const std::string to =
          i % 30 == 0 ? someone() : fmt::format("q{}", (from + random_.below(7) + 498) % 500);
      add(fmt::format("q{}", from), to, fmt::format("{}", 9 - from % 50 / 7 - random_.below(2)),
          kSimulationStart + 3600 * (from % 50));
    }
    for (const std::string& text : texts_) {
      pieces.push_back(scratch_.write(
          fmt::format("part-{}.csv", pieces.size()),
          fmt::format("from,to,hash,log_index,token_address{}{}\n{}", shape.amounts ? ",value" : "",
                      shape.times ? ",timestamp" : "", text)));
    }
    ledger = read_ledger(pieces).ledger;
  }

  Model train_alone(const TrainRequest& request) const {
    const std::vector<LabelledAccount> labelled = match_labels(request.labels, ledger);
    return Trainer(ledger, choose_basis(ledger, accounts_of(labelled), request.asset), request.seed)
        .train(request.recipe, labelled);
  }

  std::vector<std::string> pieces;
  Labels labels;
  Ledger ledger;

 private:
  void add(const std::string& from, const std::string& to, const std::string& value, Time time,
           std::string_view token = "") {
    const std::string line = fmt::format("{},{},0x{:064x},{},{}{}{}\n", from, to, random_.bits(),
                                         random_.below(9), token, shape_.amounts ? "," + value : "",
                                         shape_.times ? fmt::format(",{}", time) : "");
    texts_[random_.below(texts_.size())] += line;
    if (random_.chance(0.02)) texts_[random_.below(texts_.size())] += line;
  }

  void poison(const std::string& target, const std::string& party, Time time) {
    const std::string& model = random_.chance(0.3) ? target : party;
    const std::string fake = fmt::format("{}{:016x}{:016x}{}", model.substr(0, 6), random_.bits(),
                                         random_.bits(), model.substr(38));
    add(target, fake, "0", time + 60, kToken);
    add(fake, target, "0.00001", time + 70);
    add(fake, target, "0.00001", time + 70);
    add(target, fake, "500", time + 80, "0x00000000000000000000000000000000000000f1");
    if (random_.chance(0.3)) add(target, fake, "3", time + 900);
    if (random_.chance(0.3)) add(fake, party, "3", time + 1000);
  }

  Shape shape_;
  Random random_;
  Scratch scratch_;
  std::array<std::string, 3> texts_;
};

const World& usual_world() {
  static const World world({});
  return world;
}

Recipe quick_recipe(const Flags& changes = {}) {
  Flags flags = {{"trees", "20"}, {"tree-rate", "0.3"}};
  flags.insert(flags.end(), changes.begin(), changes.end());
  return make_recipe("sift", flags);
}

Labels abnormal_only(Labels labels) {
  std::erase_if(labels, [](const Label& label) { return !label.abnormal; });
  return labels;
}

std::vector<std::string> write_pieces(const Scratch& scratch,
                                      const std::vector<std::string>& texts) {
  std::vector<std::string> pieces;
  pieces.reserve(texts.size());
  for (const std::string& text : texts)
    pieces.push_back(scratch.write(fmt::format("part-{}.csv", pieces.size()), text));
  return pieces;
}

// Each row of a score file as one text, by address.
using Lines = std::map<std::string, std::string>;

void add_lines(const Table& block, Lines& lines) {
  for (size_t row = 0; row < block.front().size(); ++row) {
    std::string line;
    for (const TableColumn& column : block) {
      const auto text = [&]<class T>(const std::vector<T>& cells) {
        return fmt::format(" {}={}", column.name, T{cells[row]});
      };
      line += std::visit(text, column.values);
    }
    const auto& addresses = std::get<std::vector<std::string_view>>(block.front().values);
    EXPECT_TRUE(lines.emplace(addresses[row], line).second) << line;
  }
}

Lines score_alone(const Ledger& ledger, const ScoreRequest& request) {
  Model model = request.model ? *request.model : builtin_model();
  const Labels* labels = request.labels ? &*request.labels : nullptr;
  if (labels != nullptr) model.pipeline.take_labels(*labels);
  if (request.base_rate > 0) model.calibration = model.calibration.at_base_rate(request.base_rate);
  Workspace workspace(ledger, model.basis.view_of(ledger));
  const std::vector<Verdict> verdicts = score_accounts(
      &model, workspace, all_accounts(ledger),
      labels != nullptr ? match_labels(*labels, ledger) : std::vector<LabelledAccount>());
  Lines lines;
  TableWriter writer([&](const Table& block) { add_lines(block, lines); });
  write_scores(writer, workspace, verdicts,
               reasons_for_flags(model, workspace, verdicts, request.reasons), labels);
  return lines;
}

Lines score_on(LocalCluster cluster, const ScoreRequest& request) {
  const std::string outcome = score(cluster, request);
  Lines lines;
  for (const Letter& letter : cluster.letters.at(kScores)) {
    open_scores(outcome, letter.bytes, [&](const Table& block) { add_lines(block, lines); });
  }
  return lines;
}

void expect_same(const Lines& found, const Lines& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (const auto& [address, line] : expected) ASSERT_EQ(found.at(address), line);
}

size_t count_with(const Lines& lines, std::string_view part) {
  return std::ranges::count_if(
      lines, [&](const auto& line) { return line.second.find(part) != std::string::npos; });
}

// Compares every feature of every account, and gives the largest value that each took.
std::map<std::string, float> compare_features(const World& world, uint32_t partitions) {
  const Ledger& ledger = world.ledger;
  const std::vector<AccountId> accounts = all_accounts(ledger);
  const Basis basis = choose_basis(ledger, {}, "");
  Workspace workspace(ledger, basis.view_of(ledger));
  FamilyFitter fitter(workspace, {}, 1);
  Pipeline pipeline;
  for (const char* name :
       {"behaviour", "neighbourhood", "motifs", "nearby-labels", "statistical"}) {
    pipeline.families.push_back(fitter.fit(name, classes_of(match_labels(world.labels, ledger))));
  }
  const Matrix expected = pipeline.rows(workspace, accounts);
  const std::vector<Feature> features = pipeline.features();

  LocalCluster cluster(world.pieces, partitions);
  Driver driver(cluster, false);
  Labels everyone;
  for (const AccountId account : accounts)
    everyone.push_back({std::string(ledger.address(account))});
  const Tally tally = driver.gather(everyone, std::nullopt);
  EXPECT_EQ(tally.transfers, ledger.transfer_count());
  EXPECT_EQ(tally.accounts, ledger.account_count());
  driver.settle(basis);
  Orders orders = driver.orders(Stage::kRound);
  orders.lanes = true;
  for (const auto& [account, label] : match_labels(world.labels, ledger)) {
    orders.known.push_back(known_account(*tally.found[account], label->address, label->abnormal));
  }
  for (; orders.round < kRounds; ++orders.round) driver.run(orders);
  orders.stage = Stage::kDescribe;
  std::map<GlobalId, AccountId> numbers;
  for (const AccountId account : accounts) numbers[*tally.found[account]] = account;
  for (const auto& [id, account] : numbers) orders.accounts.push_back(id);
  Writer saved;
  for (const NamedFamily& named : pipeline.families) named.save(saved);
  orders.model = saved.bytes();

  std::vector<float> largest(features.size());
  std::map<std::string, size_t> wrong;
  size_t compared = 0;
  Post(partitions, 0, driver.run(orders)).read_entries(kReport, [&](GlobalId id, Unpacker& in) {
    for (size_t f = 0; in.more();) {
      for (const float value : in.array<float>()) {
        if (value != expected(numbers.at(id), f)) ++wrong[features[f].name];
        largest[f] = std::max(largest[f], value);
        ++f;
        ++compared;
      }
    }
  });
  EXPECT_EQ(compared, expected.values().size());
  EXPECT_THAT(wrong, testing::IsEmpty()) << partitions << " partitions";
  std::map<std::string, float> by_name;
  for (size_t f = 0; f < features.size(); ++f) by_name[features[f].name] = largest[f];
  return by_name;
}

TEST(Distribute, GivesEveryFeatureBitForBit) {
  for (const uint32_t partitions : {1, 2, 40}) compare_features(usual_world(), partitions);
  const auto largest = compare_features(World({.seed = 2, .hub_parties = 9000}), 7);
  for (const char* far : {"peel_up", "peel_down", "single_file_up", "single_file_down"}) {
    EXPECT_EQ(largest.at(far), 4) << far;
  }
  for (const char* name : {"cycles_4", "go_between_siblings", "triangles", "abnormal_6_hops"}) {
    EXPECT_GT(largest.at(name), 0) << name;
  }
}

TEST(Distribute, GivesEveryFeatureWithoutTimesOrAmounts) {
  compare_features(World({.seed = 3, .accounts = 600, .times = false}), 5);
  compare_features(World({.seed = 4, .accounts = 600, .amounts = false, .times = false}), 3);
}

TEST(Distribute, ScoresAsOneMachineDoes) {
  const World& world = usual_world();
  Labels remembered, fresh;
  for (size_t i = 0; i < world.labels.size(); ++i) {
    if (i % 4 != 0) remembered.push_back(world.labels[i]);
    if (i % 8 > 1) continue;
    fresh.push_back(world.labels[i]);
    fresh.back().abnormal ^= i % 64 == 1;
  }
  ScoreRequest request{
      .model = world.train_alone({quick_recipe({{"false-alarm-rate", "0.2"}}), remembered})};
  expect_same(score_on({world.pieces, 4}, request), score_alone(world.ledger, request));

  request = {request.model, fresh, 0.01, 25};
  const Lines expected = score_alone(world.ledger, request);
  for (const char* part : {"status=listed", "status=cleared", "status=too-little-history",
                           "their victim", "poisonings_received=4", "poisonings_sent=4",
                           "flagged=true status=scored reasons= ", "listed_counterparties=2"}) {
    EXPECT_GT(count_with(expected, part), 0) << part;
  }
  LocalCluster cluster(world.pieces, 9);
  cluster.retries = true;
  expect_same(score_on(cluster, request), expected);
}

TEST(Distribute, ScoresWithTheBuiltInModel) {
  const World world({.seed = 5, .hub_parties = 100});
  for (const ScoreRequest& request : {ScoreRequest{.reasons = 0}, {.labels = world.labels}}) {
    expect_same(score_on({world.pieces, 6}, request), score_alone(world.ledger, request));
  }
}

TEST(Distribute, CopesWithEmptyPartitions) {
  const Scratch scratch;
  const std::vector pieces = {
      scratch.write("part-0.csv", "from,to,value,timestamp\na,b,1,1600000000\nb,c,1,1600000009\n"),
      scratch.write("part-1.csv", "from,to,value,timestamp\n")};
  const ScoreRequest request{.model = builtin_model()};
  expect_same(score_on({pieces, 50}, request), score_alone(read_ledger(pieces).ledger, request));
}

// The notes of a job on pieces with these texts, which must score as they do together.
std::vector<std::string> notes_of_scoring(const std::vector<std::string>& texts,
                                          const ScoreRequest& request) {
  struct Listener : Caller {
    void hear(std::string_view text, bool narration) override {
      if (!narration) notes.emplace_back(text);
    }
    std::vector<std::string> notes;
  } listener;
  const Scratch scratch;
  const std::vector<std::string> pieces = write_pieces(scratch, texts);
  const Lines expected = score_alone(read_ledger(pieces).ledger, request);
  const WorkingFor working(&listener);
  expect_same(score_on({pieces, 20}, request), expected);
  return listener.notes;
}

TEST(Distribute, LeavesOutATransactionThatFailedInAnotherPiece) {
  const std::string header = "hash,from_address,to_address,value,block_timestamp,receipt_status\n";
  const auto row = [](int hash, std::string_view ends, std::string_view status) {
    return fmt::format("0x{:064x},{},1000000000000000000,1600000007,{}\n", hash, ends, status);
  };
  const auto notes = notes_of_scoring(
      {header + row(1, "a,b", "") + row(2, "b,c", "") + row(3, "d,e", "") + row(4, "c,a", ""),
       header + row(1, "a,b", "1") + row(2, "b,c", "0") + row(5, "f,g", "0"),
       header + row(3, "d,e", "0")},
      {.model = builtin_model()});
  EXPECT_THAT(notes,
              testing::IsSupersetOf({"Left out 3 rows: failed.", "Left out 3 rows: repeated."}));
}

TEST(Distribute, GivesEachKindOfNoteOnce) {
  const std::string header = "from,to,value,timestamp,chain\n";
  std::vector<std::string> texts;
  for (std::string rows = "a,b,1,1600000007,ethereum\n"; texts.size() < 6;) {
    rows += "b,c,,1600000009,ethereum\n";
    texts.push_back(header + rows);
  }
  texts.push_back(header + "c,d,1,,ethereum\n");
  EXPECT_THAT(notes_of_scoring(texts, {.labels = Labels{{"nobody"}}}),
              testing::UnorderedElementsAre(
                  "In a piece of the input (likewise in 5 others), there is no amount in 1 row",
                  "In a piece of the input, there is no time for 1 transfer",
                  testing::HasSubstr("a lead to review"),
                  testing::HasSubstr("None of the labels matches")));
}

TEST(Distribute, TakesDecimalCommasOnlyWhenTold) {
  const Scratch scratch;
  const std::string header = "from,to,value,timestamp\n";
  const std::string plain = "a,b,\"1,5\",1600000007\n", doubtful = "b,c,1.234,1600000009\n";
  const std::vector pieces = write_pieces(scratch, {header + plain, header + doubtful});
  const ScoreRequest request{.model = builtin_model()};
  EXPECT_THAT([&] { score_on({pieces, 2}, request); }, fails_with("need `decimal_mark`"));
  const Ledger whole = read_ledger({scratch.write("whole.csv", header + plain + doubtful)}).ledger;
  expect_same(score_on({pieces, 2, {.decimal_mark = "comma"}}, request),
              score_alone(whole, request));
}

TEST(Distribute, TrainsOneMachinesModelWhenThePoolHoldsEveryAccount) {
  const World& world = usual_world();
  Recipe by_group = quick_recipe({{"features", "motifs,behaviour"}});
  by_group.threshold_by_group = true;
  const Labels few(world.labels.begin(), world.labels.begin() + 90);
  uint32_t partitions = 2;
  for (const TrainRequest& request : {TrainRequest{quick_recipe(), few},
                                      {quick_recipe(), abnormal_only(world.labels), "", 7},
                                      {by_group, world.labels, std::string(kToken)}}) {
    LocalCluster cluster(world.pieces, ++partitions);
    EXPECT_TRUE(model_bytes(train(cluster, request)) == model_bytes(world.train_alone(request)))
        << partitions;
  }
}

TEST(Distribute, TrainsFromASampleThatDoesNotDependOnThePartitions) {
  const World world({.seed = 6, .hub_parties = 60'000});
  const Recipe recipe = quick_recipe({{"features", "behaviour"}, {"threshold", "classifier"}});
  for (const Labels& labels : {world.labels, abnormal_only(world.labels)}) {
    const TrainRequest request{.recipe = recipe, .labels = labels, .pool = 0};
    LocalCluster two(world.pieces, 2), five(world.pieces, 5);
    const Model model = train(two, request);
    EXPECT_TRUE(model_bytes(model) == model_bytes(train(five, request)));
    EXPECT_FALSE(model_bytes(model) == model_bytes(world.train_alone(request)));
    const size_t all_rows = world.ledger.account_count() * model.pipeline.features().size() * 4;
    EXPECT_LT(two.bytes_to_driver, all_rows / 3);
  }
}

TEST(Distribute, SendsLittleOfAHub) {
  // Bytes between partitions after the transfers are dealt, for each transfer.
  const auto traffic = [](size_t hub_parties) {
    const World world({.seed = 7, .accounts = 600, .hub_parties = hub_parties});
    LocalCluster cluster(world.pieces, 16);
    score(cluster, {.model = builtin_model(), .labels = world.labels, .reasons = 0});
    size_t bytes = 0;
    for (const auto& [kind, letters] : cluster.letters) {
      for (const Letter& letter : letters) bytes += kind >= kRanks ? letter.bytes.size() : 0;
    }
    return bytes / world.ledger.transfer_count();
  };
  EXPECT_LT(traffic(20'000), traffic(0));
}

TEST(Distribute, RefusesByNameWhatItCannotDo) {
  const Scratch scratch;
  const auto scoring = [&](const std::vector<std::string>& texts,
                           const ScoreRequest& request = {}) {
    return [pieces = write_pieces(scratch, texts), request] { score_on({pieces, 1}, request); };
  };
  const std::string plain = "from,to,value,timestamp";
  const std::string row = "\na,b,1,1600000000";
  EXPECT_THAT(scoring({plain + row}), fails_with("only for Ethereum"));
  EXPECT_THAT(scoring({"from,to,chain\na,b,ethereum"}), fails_with("built-in model reads"));
  EXPECT_THAT(scoring({plain + "\n"}), fails_with("holds no transfers"));
  EXPECT_THAT(scoring({"from,to,value\na,b,1"}, {builtin_model()}), fails_with("has none"));
  EXPECT_THAT(scoring({plain + ",trace_address" + row + ",0"}), fails_with("calls above it"));
  EXPECT_THAT(scoring({plain + ",decimals" + row + ",6"}), fails_with("needs `unit`"));
  EXPECT_THAT(scoring({plain + ",block\na,b,1,,7"}), fails_with("block 7 has no time"));
  EXPECT_THAT(scoring({plain + ",chain" + row + ",ethereum", plain + ",chain" + row + ",polygon"}),
              fails_with("both ethereum and polygon"));
  EXPECT_THAT(
      scoring({"hash,timestamp,blocknumber,from,to,value,iserror\n0x1,1600000000,1,a,b,1,0"}),
      fails_with("'Etherscan API' cannot be distributed"));
  EXPECT_THAT(scoring({"transaction_hash,index,recipient,is_from_coinbase,value\nab,0,a,1,5"}),
              fails_with("'Blockchair outputs' cannot be distributed"));

  const World& world = usual_world();
  LocalCluster cluster(world.pieces, 2);
  const auto training = [&](const TrainRequest& request) {
    return [&, request] { train(cluster, request); };
  };
  EXPECT_THAT(training({make_recipe("svd-gan"), world.labels}),
              fails_with("svd-gan cannot be distributed with the feature family svd"));
  EXPECT_THAT(training({quick_recipe(), {{"nobody"}}}), fails_with("matches an account"));
  EXPECT_THAT(training({quick_recipe(), world.labels, "DAI"}), fails_with("no asset 'DAI'"));
  const Model other = world.train_alone({make_recipe("original", {{"trees", "2"}}), world.labels});
  EXPECT_THAT([&] { score(cluster, {other}); }, fails_with("feature family original"));
}

TEST(Distribute, RefusesATokenWhoseDecimalsOnlySomePiecesGive) {
  const Scratch scratch;
  const auto piece = [&](std::string_view name, std::string_view decimals) {
    return scratch.write(
        name, fmt::format("from,to,value,token_address,decimals\na,b,5,{},{}\n", kToken, decimals));
  };
  LocalCluster cluster({piece("part-0.csv", "6"), piece("part-1.csv", "")}, 3, {.unit = "wei"});
  EXPECT_THAT([&] { score(cluster, {}); }, fails_with("give its decimals"));
}

}  // namespace
}  // namespace chainsift::distribute
