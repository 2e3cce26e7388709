#include "cli/command_line.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/parallel.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/completions.h"
#include "cli/manual.h"
#include "cli/terminal.h"
#include "ingest/services/endpoint.h"

namespace chainsift {
namespace {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {demo_command, inspect_command, train_command, score_command, evaluate_command,
        reproduce_command, features_command, import_command, fetch_command, explain_command,
        trace_command, serve_command, watch_command, simulate_command}) {
    commands.push_back(make());
  }
  return commands;
}

// A list with no choices holds paths, which may have commas in them.
std::vector<std::string>* path_list(const Option& option) {
  const auto* list = std::get_if<std::vector<std::string>*>(&option.field);
  return list != nullptr && option.choices.empty() ? *list : nullptr;
}

CLI::Option* add_option(CLI::App& app, const std::string& spelling, const Option& option,
                        const std::function<void(const std::string&)>& set) {
  CLI::Option* added = nullptr;
  if (std::holds_alternative<bool*>(option.field)) {
    added = app.add_flag_function(
        spelling, [set](int64_t count) { set(count > 0 ? "true" : "false"); }, explain(option));
  } else if (std::vector<std::string>* paths = path_list(option)) {
    added = app.add_option(spelling, *paths, explain(option));
  } else {
    added = app.add_option_function<std::string>(spelling, set, explain(option));
  }
  return added->type_name(value_name(option));
}

void add_command(CLI::App& app, Command& command, const Options& everywhere,
                 const Options& recipe_options) {
  const CommandInfo info = command.info();
  const Syntax syntax = command.syntax();
  CLI::App& sub = *app.add_subcommand(info.name, info.summary)->group("Commands");
  std::string examples = "Examples:";
  for (const std::string& example : info.examples) examples += "\n  chainsift " + example;
  sub.footer(examples);
  const auto setter = [](const Option& option) {
    return [option](const std::string& text) { option.set(text); };
  };
  for (const Option& option : syntax.positionals) {
    add_option(sub, option.name, option, setter(option))
        ->type_name("")
        ->required(syntax.needs_positionals);
  }
  for (const Option& option : syntax.options + everywhere) {
    add_option(sub, spelling(option), option, setter(option))
        ->allow_extra_args(false)
        ->required(std::ranges::count(syntax.required, option.name) > 0);
  }
  if (syntax.recipe == nullptr) return;
  for (const Option& option : recipe_options) {
    add_option(sub, spelling(option), option,
               [flags = syntax.recipe, name = option.name](const std::string& text) {
                 flags->emplace_back(name, text);
               })
        ->group("RECIPE OPTIONS (each changes one part of the method)");
  }
}

std::vector<Completable> completables(const CLI::App& app,
                                      const std::vector<std::unique_ptr<Command>>& commands,
                                      const Options& everywhere, const Options& recipe_options) {
  std::vector<Completable> all;
  for (const CLI::App* sub : app.get_subcommands(nullptr)) {
    Completable& one = all.emplace_back(sub->get_name(), sub->get_description());
    if (one.name == "completions") one.words = shell_names();
    for (const auto& command : commands) {
      if (command->info().name != one.name) continue;
      const Syntax syntax = command->syntax();
      one.options = syntax.options + everywhere + (syntax.recipe ? recipe_options : Options());
    }
  }
  return all;
}

int complain(int status, const std::string& message) {
  std::fputs(fmt::format("chainsift: {}\n", message).c_str(), stderr);
  return status;
}

// What follows an unknown option may be a key, so only its name is shown.
std::string words_of(const CLI::ParseError& error, const CLI::App& app) {
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    for (const std::string& word : app.remaining(true)) {
      if (word.size() > 2 && word.starts_with("--")) {
        return "there is no option " + without_urls(word.substr(0, word.find('=')));
      }
    }
  }
  return without_urls(error.what());
}

// The tree libraries spin at each barrier, and on a busy machine a long spin makes them 20 times
// slower. OpenMP has read its settings before main, so the program starts again with this one.
// A constructor runs too late for it, and libc undoes a setenv from .preinit_array.
void restart_with_short_spins(const char* const* argv) {
  if (std::getenv("GOMP_SPINCOUNT") == nullptr && std::getenv("OMP_WAIT_POLICY") == nullptr &&
      setenv("GOMP_SPINCOUNT", "3000", 0) == 0) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address.
    execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), const_cast<char* const*>(argv));
  }
}

int parse_and_run(int argc, const char* const* argv) {
  CLI::App app("Finds abnormal blockchain accounts in raw transfers.", "chainsift");
  app.set_version_flag("--version", "chainsift " CHAINSIFT_VERSION);
  app.footer("Start with `chainsift demo`. `chainsift COMMAND --help` shows examples.");
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->column_width(32);
  app.get_formatter()->right_column_width(66);

  int threads = 0;
  const Options everywhere = {threads_option(threads)};
  Recipe plain;
  const Options recipe_options = plain.options();
  const std::vector<std::unique_ptr<Command>> commands = all_commands();
  for (const auto& command : commands) add_command(app, *command, everywhere, recipe_options);
  const CLI::App* manual =
      app.add_subcommand("manual", "Print the reference in Markdown")->group("Commands");
  std::string shell;
  app.add_subcommand("completions", "Print the completion script for bash, zsh or fish")
      ->group("Commands")
      ->add_option("SHELL", shell)
      ->required()
      ->check(CLI::IsMember(shell_names()));

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    return complain(2, fmt::format("{}. See `chainsift {}--help`", words_of(error, app),
                                   chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return 2;
  }
  if (manual->parsed()) print(manual_text(commands, everywhere, recipe_options));
  if (!shell.empty()) {
    print(completion_script(shell, completables(app, commands, everywhere, recipe_options)));
  }
  set_thread_count(threads);
  for (const auto& command : commands) {
    if (!app.got_subcommand(command->info().name)) continue;
    if (command->trains()) restart_with_short_spins(argv);
    Terminal terminal;
    command->run();
  }
  return 0;
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on files' sizes is then an error like a full disk.
  try {
    return parse_and_run(argc, argv);
  } catch (const UsageError& error) {
    return complain(2, error.what());
  } catch (const std::bad_alloc&) {
    return complain(1, "out of memory");
  } catch (const std::exception& error) {
    return complain(1, error.what());
  }
}

}  // namespace chainsift
