#include "distribute/outlook.h"

#include "distribute/cards.h"
#include "distribute/wedges.h"
#include "features/nearby_labels.h"
#include "features/neighbourhood.h"
#include "features/statistical.h"

namespace chainsift::distribute {

Outlook::Outlook(Post& post, const Orders& orders)
    : shard_(post, orders),
      roll_(shard_),
      profiles_(read_profiles(post, shard_, roll_)),
      triangles_(read_triangles(post, shard_)),
      trails_(read_trail_lengths(post, shard_)),
      two_hops_(sketch_two_hops(post, shard_, roll_)),
      wider_(two_hops_, shard_.view(), {.triangles = triangles_, .trails = trails_}),
      spread_(wider_.graph(), roll_, orders),
      workspace_(shard_.ledger(), shard_.view(), {.rows = std::bind_front(&Outlook::rows, this)}) {
  for (uint32_t round = 0; round < kRounds; ++round) spread_.hear(post, roll_, round);
}

Matrix Outlook::rows(const FamilyPtr& family, std::span<const AccountId> accounts) {
  if (family == profile_family()) return take_rows(profiles_, accounts);
  if (family == motif_family() || family == statistical_family())
    return family->compute(wider_, accounts);
  if (dynamic_cast<const NearbyLabels*>(family.get()) != nullptr) {
    return nearby_label_rows(wider_.graph(), spread_.known, spread_.for_unlabelled,
                             spread_.for_labelled, accounts);
  }
  return family->compute(workspace_, accounts);
}

}  // namespace chainsift::distribute
