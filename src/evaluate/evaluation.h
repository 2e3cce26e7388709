#pragma once

#include "detect/trainer.h"
#include "evaluate/audit.h"
#include "evaluate/metrics.h"
#include "evaluate/splits.h"

namespace chainsift {

struct MethodResult {
  std::string method;
  std::vector<Prediction> predictions;  // Of every split's test part, pooled.
  Metrics metrics;
  double seconds = 0;
  std::optional<double> gan_check;  // The mean over the splits.
};

struct Evaluation {
  std::string split;
  std::string asset;
  std::vector<MethodResult> methods;
  std::vector<Shortcut> audit;
  Flags changes;           // Recipe options that overrule the methods' own.
  bool estimated = false;  // No label is normal, so unlabelled accounts were tested in their place.
};

// Trains each recipe on each split's training labels alone, and measures it on the test labels.
Evaluation evaluate(const Ledger& ledger, const Labels& labels, std::span<const Recipe> recipes,
                    const SplitSettings& settings, const std::string& asset, uint64_t seed);

// How the trainer's last model did on the labels that it held out. It must have held some out.
Evaluation held_out_evaluation(const Model& model, Trainer& trainer, uint64_t seed);

// What a model says of labelled accounts. One that it cannot judge gets the lowest score.
std::vector<Prediction> predict(const Model& model, Workspace& workspace,
                                std::span<const LabelledAccount> test);

constexpr int kResamples = 1000;

}  // namespace chainsift
