#include "distribute/cards.h"
#include "distribute/following.h"
#include "distribute/sampling.h"
#include "distribute/scores.h"
#include "distribute/spreading.h"
#include "distribute/training.h"
#include "distribute/wedges.h"

namespace chainsift::distribute {
namespace {

void introduce_accounts(Post& post, const Orders& orders) {
  const Shard shard(post, orders);
  send_cards(post, shard);
  start_trails(post, shard);
  if (orders.training || !orders.known.empty()) keep_links(post, shard);
  if (orders.training) report_tally(post, orders, shard.ledger(), shard.own());
}

void describe_to_parties(Post& post, const Orders& orders) {
  const Shard shard(post, orders);
  const Cards cards(post, shard, Roll(shard));
  Workspace workspace(shard.ledger(), shard.view(), {.parties = cards.parties});
  send_profiles(post, shard, workspace);
  send_histories(post, shard, cards);
  send_wedges(post, shard, cards.parties);
  if (orders.training) note_statures(post, orders, shard, workspace);
}

// Whatever reaches a hop further shares the round, so that a job has few shuffles.
void run_round(Post& post, const Orders& orders) {
  if (orders.round == 0) introduce_accounts(post, orders);
  if (orders.round == 1) describe_to_parties(post, orders);
  if (orders.round == 2) close_wedges(post);
  if (orders.round > 0) follow_trails(post, orders.round);
  if (!orders.known.empty()) spread_labels(post, orders);
}

using Work = void (*)(Post&, const Orders&);

Work work_of(Stage stage) {
  switch (stage) {
    case Stage::kRound:
      return run_round;
    case Stage::kScore:
      return score_shard;
    case Stage::kCensus:
      return count_unlabelled;
    case Stage::kSample:
      return report_sample;
    case Stage::kSpread:
      return spread_labels;
    case Stage::kDescribe:
    case Stage::kDescribeLabels:
      return describe_accounts;
    case Stage::kRead:
    case Stage::kGather:
      break;
  }
  return found_shard;
}

}  // namespace

std::vector<Letter> run_task(std::string_view orders, uint32_t partition,
                             std::vector<Letter> inbox) {
  const Orders parsed = Orders::parse(orders);
  Post post(parsed.partitions, partition, std::move(inbox));
  work_of(parsed.stage)(post, parsed);
  return post.close();
}

}  // namespace chainsift::distribute
