#include "jobs/options.h"

#include <fmt/ranges.h>

#include "detect/recipe.h"

namespace chainsift {

Option labels_option(std::vector<std::string>& paths, std::string help) {
  return {"labels", &paths, std::move(help) + "; may be given several times"};
}

Option method_option(std::string& method) {
  method = methods().front().name;
  return {.name = "method", .field = &method, .help = "The method", .choices = method_names()};
}

Option model_option(std::string& path, std::string help) {
  return {"model", &path, std::move(help)};
}

Option asset_option(std::string& asset) {
  return {"asset", &asset,
          "The asset whose amounts are read, by contract, symbol or 'native'; otherwise the one "
          "that the labelled accounts use most"};
}

Option seed_option(uint64_t& seed) { return {"seed", &seed, "The seed of all random choices"}; }

Option threads_option(int& threads) {
  return {"threads", &threads, "Threads to use; 0 is every core", 0, 4096};
}

std::string explain(const Option& option) {
  std::string text = option.help + ".";
  if (!option.choices.empty())
    text += fmt::format(" Choices: {}.", fmt::join(option.choices, ", "));
  if (option.min < option.max) text += fmt::format(" From {} to {}.", option.min, option.max);
  const std::string value = option.get();
  if (!value.empty() && value != "0" && value != "false" && value != "-") {
    text += fmt::format(" Default: {}.", value);
  }
  return text;
}

}  // namespace chainsift
