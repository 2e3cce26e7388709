#pragma once

#include <optional>

#include "base/options.h"
#include "detect/model.h"

namespace chainsift {

// The --model of the commands that score.
class ModelChoice {
 public:
  Option option();
  const std::string& path() const { return path_; }

  // A model in memory, in place of a path.
  void give(Model model);
  bool is_given() const { return given_; }

  // Before the ledger is read, so that a bad file fails early.
  void load();
  // The model for this ledger, with the labels taken in. There is none when the built-in one cannot
  // serve, which is an error unless there are labels to screen against.
  std::optional<Model> take(const Ledger& ledger, const std::optional<Labels>& labels);

 private:
  std::string path_;
  std::optional<Model> model_;
  bool given_ = false;
};

}  // namespace chainsift
