#pragma once

#include "learn/classifier.h"

namespace chainsift {

// The models whose trees XGBoost grows. Each becomes a Forest.
std::unique_ptr<Classifier> fit_xgboost(const ClassifierSettings& settings,
                                        const Examples& examples, uint64_t seed);
std::unique_ptr<Classifier> fit_decision_tree(const ClassifierSettings& settings,
                                              const Examples& examples, uint64_t seed);
std::unique_ptr<Classifier> fit_random_forest(const ClassifierSettings& settings,
                                              const Examples& examples, uint64_t seed);
std::unique_ptr<Classifier> fit_adaboost(const ClassifierSettings& settings,
                                         const Examples& examples, uint64_t seed);

}  // namespace chainsift
