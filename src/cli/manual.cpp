#include "cli/manual.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ingest/read_ledger.h"

namespace chainsift {
namespace {

std::string usage(const Option& option) {
  const std::string value = value_name(option);
  return (option.name == "output" ? "-o" : spelling(option)) + (value.empty() ? "" : " " + value);
}

std::string option_table(const Options& options) {
  if (options.empty()) return "";
  std::string table = "\n| Option | Meaning |\n|---|---|\n";
  for (const Option& option : options) {
    table += fmt::format("| `{}` | {} |\n", usage(option), explain(option));
  }
  return table;
}

std::string command_section(Command& command, const Options& reading) {
  const CommandInfo info = command.info();
  Syntax syntax = command.syntax();
  std::string line = "chainsift " + info.name;
  for (const Option& positional : syntax.positionals) {
    line += syntax.needs_positionals ? " " + positional.name : " [" + positional.name + "]";
  }
  for (const Option& option : syntax.options) {
    if (std::ranges::count(syntax.required, option.name) > 0) line += " " + usage(option);
  }
  const size_t reading_options = std::erase_if(syntax.options, [&](const Option& option) {
    return std::ranges::count(reading, option.help, &Option::help) > 0;
  });
  if (reading_options > 0) line += " [reading options]";
  if (syntax.recipe != nullptr) line += " [recipe options]";
  return fmt::format("\n## {}\n\n`{}`\n\n{}.\n{}\n```sh\nchainsift {}\n```\n", info.name, line,
                     info.summary, option_table(syntax.options),
                     fmt::join(info.examples, "\nchainsift "));
}

}  // namespace

std::string spelling(const Option& option) {
  return (option.name == "output" ? "-o,--" : "--") + option.name;
}

std::string value_name(const Option& option) {
  static const std::set<std::string> kFiles = {"output", "labels", "model", "accounts", "report"};
  if (std::holds_alternative<bool*>(option.field)) return "";
  if (std::holds_alternative<double*>(option.field)) return "X";
  if (std::holds_alternative<int*>(option.field) ||
      std::holds_alternative<uint64_t*>(option.field)) {
    return "N";
  }
  if (kFiles.contains(option.name)) return "PATH";
  return option.choices.empty() ? "TEXT" : "NAME";
}

std::string manual_text(const std::vector<std::unique_ptr<Command>>& commands,
                        const Options& everywhere, const Options& recipe_options) {
  std::string text =
      "# Commands\n\n"
      "<!-- Made by `./chainsift manual > docs/commands.md`. Edit the options in the source. "
      "-->\n\n"
      "Results go to standard output or `-o`; notes and progress go to standard error. The exit "
      "status is\n0 when done, 1 when the input or the run failed, and 2 when the command line is "
      "wrong.\nEvery command takes:\n" +
      option_table(everywhere);
  ReadSettings reading;
  for (const auto& command : commands) text += command_section(*command, reading.options());
  text += "\n## Reading options\n" + option_table(reading.options());
  text += "\n## Methods\n\n| Method | What it is | As recipe options |\n|---|---|---|\n";
  for (const Method& method : methods()) {
    std::vector<std::string> flags;
    for (const auto& [name, value] : method.flags)
      flags.push_back(fmt::format("--{}={}", name, value));
    text +=
        fmt::format("| `{}` | {} | `{}` |\n", method.name, method.summary, fmt::join(flags, " "));
  }
  return text +
         "\n## Recipe options\n\nEach changes one part of the chosen method. A default holds " +
         "where the method does not set that part.\n" + option_table(recipe_options);
}

}  // namespace chainsift
