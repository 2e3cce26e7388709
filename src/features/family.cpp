#include "features/family.h"

#include <fmt/format.h>

namespace chainsift {

std::vector<Feature> numbered_features(const std::string& stem, size_t count,
                                       const std::string& of_what) {
  std::vector<Feature> features;
  for (size_t i = 1; i <= count; ++i) {
    features.push_back({fmt::format("{}_{}", stem, i), fmt::format("Number {} of {}.", i, of_what),
                        of_what + " is like that of abnormal accounts"});
  }
  return features;
}

}  // namespace chainsift
