#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/options.h"
#include "detect/recipe.h"

namespace chainsift {

struct CommandInfo {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
};

// What the command line, --help and the manual are all made from.
struct Syntax {
  Options positionals;  // In order. Only the last may be a list.
  Options options;
  std::vector<std::string> required;  // Names of options.
  Flags* recipe = nullptr;            // Where recipe options go, for commands that take them.
  bool needs_positionals = true;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual CommandInfo info() const = 0;
  virtual Syntax syntax() = 0;
  virtual bool trains() const { return false; }
  virtual void run() = 0;
};

std::unique_ptr<Command> demo_command();
std::unique_ptr<Command> inspect_command();
std::unique_ptr<Command> train_command();
std::unique_ptr<Command> score_command();
std::unique_ptr<Command> evaluate_command();
std::unique_ptr<Command> reproduce_command();
std::unique_ptr<Command> features_command();
std::unique_ptr<Command> import_command();
std::unique_ptr<Command> fetch_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> trace_command();
std::unique_ptr<Command> serve_command();
std::unique_ptr<Command> watch_command();
std::unique_ptr<Command> simulate_command();

}  // namespace chainsift
