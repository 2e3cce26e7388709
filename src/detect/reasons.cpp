#include "detect/reasons.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "features/telling.h"

namespace chainsift {
namespace {

// For each feature, the one whose words it takes.
std::vector<size_t> speakers_of(std::span<const Feature> features) {
  std::vector<size_t> speakers;
  for (const Feature& feature : features) {
    speakers.push_back(feature.told_by.empty()
                           ? speakers.size()
                           : std::ranges::find(features, feature.told_by, &Feature::name) -
                                 features.begin());
  }
  return speakers;
}

// Features that say the same thing ("it sent nothing") make one reason.
std::vector<Reason> strongest(std::span<const Feature> features, std::span<const size_t> speakers,
                              std::span<const float> row, std::span<const float> contributions,
                              size_t most) {
  std::map<std::string, float> sums;
  for (size_t f = 0; f < features.size(); ++f) {
    if (contributions[f] != 0) sums[tell(features, speakers[f], row)] += contributions[f];
  }
  std::vector<Reason> reasons;
  for (const auto& [words, sum] : sums) {
    if (sum > 0) reasons.push_back({words, sum});
  }
  std::ranges::stable_sort(reasons, std::greater(), &Reason::log_odds);
  reasons.resize(std::min(most, reasons.size()));
  return reasons;
}

}  // namespace

std::vector<std::vector<Reason>> find_reasons(const Pipeline& pipeline, Workspace& workspace,
                                              std::span<const AccountId> accounts, size_t most) {
  std::vector<std::vector<Reason>> all(accounts.size());
  if (pipeline.fusion || !pipeline.classifier) return all;
  const std::vector<Feature> features = pipeline.features();
  const std::vector<size_t> speakers = speakers_of(features);
  pipeline.for_each_block(workspace, accounts, [&](std::span<const AccountId> block, Matrix rows) {
    const std::optional<Contributions> found = pipeline.classifier->contributions(rows);
    if (!found) return;
    const size_t first = block.data() - accounts.data();
    parallel_for(block.size(), 16, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        all[first + i] = strongest(features, speakers, rows.row(i), found->values.row(i), most);
      }
    });
  });
  return all;
}

}  // namespace chainsift
