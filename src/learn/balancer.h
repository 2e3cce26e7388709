#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/options.h"
#include "learn/examples.h"
#include "learn/gan.h"

namespace chainsift {

struct BalancerSettings {
  std::string kind = "none";
  int smote_neighbours = 5;
  GanSettings gan;

  Options options();
};

struct Balanced {
  // The given examples that were kept, in their order, and then those that were generated.
  Examples examples;
  // Where each kept example stood among the given ones.
  std::vector<uint32_t> kept;
  // The share of held-out real rows and generated ones that a fresh discriminator tells rightly:
  // 0.5 when they look alike. Only for the GAN, and only with 20 real rows or more.
  std::optional<double> gan_check;

  // Over-sampling's copies count as generated.
  bool is_generated(size_t row) const { return row >= kept.size(); }
  size_t generated_count() const { return examples.rows.rows() - kept.size(); }
};

// Gives both classes the same total weight, to within one example.
Balanced balance(const BalancerSettings& settings, Examples examples, uint64_t seed);

}  // namespace chainsift
