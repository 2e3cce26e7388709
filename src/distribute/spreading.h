#pragma once

#include "distribute/sketch.h"
#include "features/label_spread.h"

// LabelSpread's rounds, with what each account passes on carried between partitions.
namespace chainsift::distribute {

static_assert(LabelSpread<1>::kRounds == kRounds);

// Whether the round runs through accounts that the last one does not.
constexpr bool spreads_through_more(uint32_t round) {
  return LabelSpread<1>::kMostParties[round] > LabelSpread<1>::kMostParties.back();
}

// Keeps the links of the accounts that can pass labels on.
void keep_links(Post& post, const Shard& shard);
void spread_labels(Post& post, const Orders& orders);

// The labels of the orders, and what was heard of their spread, on a graph that `roll` numbers.
struct HeardSpread {
  HeardSpread(const Graph& graph, const Roll& roll, const Orders& orders);
  void hear(Post& post, const Roll& roll, uint32_t round);

  KnownLabels known;
  LabelSpread<1> for_unlabelled;
  LabelSpread<KnownLabels::kLanes> for_labelled;
};

}  // namespace chainsift::distribute
