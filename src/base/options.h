#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace chainsift {

// One setting, described once for the command line, the model file and the manual. A settings
// struct lists its fields in `Options options()`, and their initial values are the defaults.
struct Option {
  std::string name;  // As typed after the two dashes.
  std::variant<bool*, int*, uint64_t*, double*, std::string*, std::vector<std::string>*> field;
  std::string help;
  double min = 0;  // Numbers are bounded when min < max.
  double max = 0;
  std::vector<std::string> choices;  // Words are limited to these, when there are any.

  // A list takes commas between its items. Throws UsageError.
  void set(std::string_view text) const;
  // What `set` would take to give the present value.
  std::string get() const;
};

using Options = std::vector<Option>;

// Options by name, with their values as typed.
using Flags = std::vector<std::pair<std::string, std::string>>;
Flags values_of(const Options& options);

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace chainsift
