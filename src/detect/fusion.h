#pragma once

#include <memory>
#include <string>

#include "base/archive.h"
#include "base/options.h"

namespace chainsift {

struct FusionSettings {
  std::string kind = "none";
  int sda_first = 64;
  int sda_second = 64;
  int sda_steps = 1000;
  double sda_noise = 0.1;
  int rank = 64;

  Options options();
};

// Turns the families' columns, side by side, into the classifier's. It learns without labels.
class Fusion {
 public:
  virtual ~Fusion() = default;

  virtual size_t inputs() const = 0;
  virtual size_t outputs() const = 0;
  virtual Matrix apply(Matrix rows) const = 0;
  virtual void save(Writer& writer) const = 0;
};

// Both give null for "none".
std::unique_ptr<Fusion> fit_fusion(const FusionSettings& settings, const Matrix& rows,
                                   uint64_t seed);
std::unique_ptr<Fusion> load_fusion(Reader& reader);
void save_fusion(const Fusion* fusion, Writer& writer);

}  // namespace chainsift
