#pragma once

#include <string>

#include "detect/basis.h"
#include "detect/calibration.h"
#include "detect/pipeline.h"
#include "detect/reference.h"

namespace chainsift {

// All that scoring needs, and all that a model file holds.
struct Model {
  std::string method;
  Flags recipe;  // Every option as it was in training, for the record.
  Basis basis;
  Pipeline pipeline;
  Calibration calibration;
  Reference reference;
};

std::string model_bytes(const Model& model);
void save_model(const Model& model, const std::string& path);

// Throws Error, naming the file, for one that is damaged, newer or no model.
Model parse_model(std::string_view bytes, const std::string& name);
Model load_model(const std::string& path);

}  // namespace chainsift
