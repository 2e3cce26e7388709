#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detect/fusion.h"
#include "features/settings.h"
#include "learn/balancer.h"
#include "learn/classifier.h"

namespace chainsift {

// A method: feature families, a fusion, a balancer and a classifier.
struct Recipe {
  std::string name;
  std::vector<std::string> families;
  FeatureSettings features;
  FusionSettings fusion;
  BalancerSettings balancer;
  bool balance_first = false;
  ClassifierSettings classifier;
  double unlabelled_ratio = 1.5;
  double unlabelled_weight = 0.3;
  double label_dropout = 0.5;
  std::string threshold = "held-out";
  double false_alarm_rate = 0;
  bool threshold_by_group = false;  // The rate holds in each Label::group. Set by the caller.

  Options options();

  // An anomaly score is used as it is, with no classifier.
  bool is_anomaly_score() const;
};

struct Method {
  std::string name;
  std::string summary;
  Flags flags;
};

// The first is the default.
std::span<const Method> methods();
std::vector<std::string> method_names();

// A named method with some options changed. Throws UsageError.
Recipe make_recipe(std::string_view method, const Flags& changes = {});

}  // namespace chainsift
