#pragma once

#include "detect/model.h"

namespace chainsift {

// How far recent accounts lie from a model's reference.
class Drift {
 public:
  explicit Drift(const Model& model);

  // Rows as reference_rows gives them.
  void add(const Matrix& rows);
  // The population stability index of each feature, and last that of the score. Empty until there
  // are rows enough.
  std::vector<std::pair<std::string, double>> indexes() const;

 private:
  Reference reference_;
  std::vector<Feature> features_;
  std::vector<std::vector<double>> counts_;  // By column and bin. They fade as more come.
  double total_ = 0;
};

}  // namespace chainsift
