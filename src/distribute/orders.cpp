#include "distribute/orders.h"

#include "base/error.h"
#include "distribute/spreading.h"

namespace chainsift::distribute {
namespace {

using Kinds = std::vector<uint32_t>;

void add(Kinds& kinds, const Kinds& more) { kinds.insert(kinds.end(), more.begin(), more.end()); }

void add_every_round(Kinds& kinds, Kind kind) {
  for (uint32_t round = 0; round < kRounds; ++round) kinds.push_back(kind + round);
}

const Kinds kShard = {kRows, kRanks, kMarks};

void plan_spread(uint32_t round, Step& step) {
  step.reads.push_back(kFewLinks);
  if (spreads_through_more(round)) step.reads.push_back(kMoreLinks);
  if (round > 0) step.reads.push_back(kPassed + round - 1);
  step.writes.push_back(kPassed + round);
}

void plan_round(const Orders& orders, Step& step) {
  const uint32_t round = orders.round;
  if (round == 0) {
    step.reads = kShard;
    step.writes = {kCards, kShortHistories, kFewLinks, kMoreLinks, kPassed};
  } else {
    step.reads = {kShortHistories, kTrails + round - 1};
    if (!orders.known.empty()) plan_spread(round, step);
  }
  add(step.writes, {kTrails + round, kTrailEnds + round});
  if (round == 1) {
    add(step.reads, kShard);
    step.reads.push_back(kCards);
    add(step.writes, {kProfiles, kHistories, kWedges, kUpwardLinks, kStatures});
  } else if (round == 2) {
    add(step.reads, {kWedges, kUpwardLinks});
    step.writes.push_back(kTriangles);
  }
}

void plan_rows(const Orders& orders, Step& step) {
  step.reads = kShard;
  if (orders.stage != Stage::kDescribeLabels) {
    add(step.reads, {kCards, kProfiles, kHistories, kTriangles});
    add_every_round(step.reads, kTrailEnds);
  }
  if (!orders.known.empty()) add_every_round(step.reads, kPassed);
}

Step plan(const Orders& orders) {
  Step step;
  switch (orders.stage) {
    case Stage::kRead:
      return {.name = "read", .writes = {kTransfers}};
    case Stage::kGather:
      return {.name = "gather", .reads = {kTransfers}, .writes = kShard};
    case Stage::kCensus:
      return {.name = "census", .reads = {kStatures}};
    case Stage::kSample:
      return {.name = "sample", .reads = {kStatures}};
    case Stage::kRound:
      step.name = fmt::format("round {}", orders.round);
      plan_round(orders, step);
      break;
    case Stage::kSpread:
      step.name = fmt::format("spread {}", orders.round);
      plan_spread(orders.round, step);
      break;
    case Stage::kScore:
      step = {.name = "score", .writes = {kScores}};
      plan_rows(orders, step);
      break;
    case Stage::kDescribe:
    case Stage::kDescribeLabels:
      step.name = "describe";
      plan_rows(orders, step);
      break;
  }
  return step;
}

}  // namespace

Step Orders::step() const {
  Packer out;
  out.text(CHAINSIFT_VERSION);
  for (const uint64_t number :
       std::initializer_list<uint64_t>{static_cast<uint64_t>(stage), round, partitions, training,
                                       times, lanes, seed, screening, reasons, asset.has_value()}) {
    out.number(number);
  }
  if (asset) out.text(*asset);
  out.array(known);
  out.array(accounts);
  out.array(listed);
  out.array(shares);
  out.text(model);
  for (const Label& label : labels) {
    out.address(label.address);
    out.number(label.abnormal);
    out.text(label.category);
    out.text(label.source);
  }
  Step step = plan(*this);
  step.orders = std::move(out.bytes());
  return step;
}

Orders Orders::parse(std::string_view bytes) {
  Unpacker in(bytes);
  if (const std::string_view version = in.text(); version != CHAINSIFT_VERSION) {
    fail("the driver has chainsift {}, and an executor has {}. Give all the same", version,
         CHAINSIFT_VERSION);
  }
  Orders orders;
  const auto read = [&]<class... T>(T&... fields) {
    ((fields = static_cast<T>(in.number())), ...);
  };
  read(orders.stage, orders.round, orders.partitions, orders.training, orders.times, orders.lanes,
       orders.seed, orders.screening, orders.reasons);
  if (in.number() != 0) orders.asset = in.text();
  orders.known = in.array<KnownAccount>();
  orders.accounts = in.array<GlobalId>();
  orders.listed = in.array<Stature>();
  orders.shares = in.array<double>();
  orders.model = in.text();
  while (in.more()) {
    orders.labels.push_back({std::string(in.address()), in.number() != 0, std::string(in.text()),
                             std::string(in.text())});
  }
  return orders;
}

}  // namespace chainsift::distribute
