#include "cli/completions.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include "cli/manual.h"

namespace chainsift {
namespace {

bool takes_value(const Option& option) { return !value_name(option).empty(); }
bool takes_number(const Option& option) {
  return value_name(option) == "N" || value_name(option) == "X";
}

std::vector<std::string> spellings(const Option& option) {
  if (option.name == "output") return {"-o", "--output"};
  return {"--" + option.name};
}

// As one word of any of the shells.
std::string shell_word(std::string_view text) {
  return "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'";
}

std::string bash_script(const std::vector<Completable>& commands) {
  std::string names, cases;
  for (const Completable& command : commands) {
    names += command.name + " ";
    std::string options, values;
    for (const Option& option : command.options) {
      options += fmt::format("{} ", fmt::join(spellings(option), " "));
      if (option.choices.empty()) continue;
      values +=
          fmt::format("        --{}) words='{}' ;;\n", option.name, fmt::join(option.choices, " "));
    }
    cases += fmt::format(
        "    {})\n      options='{}--help' words='{}'\n      case $before in\n{}      esac ;;\n",
        command.name, options, fmt::join(command.words, " "), values);
  }
  return fmt::format(R"sh(_chainsift() {{
  local word=$2 before=$3 options words
  # Bash cuts --name=value into three words.
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD == 1)) && options='--help --version' words='{}'
  [[ $word == -* ]] && words=$options
  [[ -n $words ]] || compopt -o default
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _chainsift chainsift
)sh",
                     cases, names);
}

std::string zsh_script(const std::vector<Completable>& commands) {
  std::string names, cases;
  for (const Completable& command : commands) {
    names += fmt::format("    {}\n", shell_word(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments --help", command.name);
    for (const Option& option : command.options) {
      const std::string help = absl::StrReplaceAll(option.help, {{"[", "\\["}, {"]", "\\]"}});
      std::string value = takes_number(option) ? ":number: " : ":value:_files";
      if (!option.choices.empty())
        value = fmt::format(":name:({})", fmt::join(option.choices, " "));
      for (const std::string& name : spellings(option)) {
        cases += " \\\n    " + shell_word(takes_value(option)
                                              ? fmt::format("*{}=[{}]{}", name, help, value)
                                              : fmt::format("{}[{}]", name, help));
      }
    }
    cases += command.words.empty()
                 ? " '*:file:_files' ;;\n"
                 : fmt::format(" ':name:({})' ;;\n", fmt::join(command.words, " "));
  }
  return fmt::format(R"sh(#compdef chainsift
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

std::string fish_script(const std::vector<Completable>& commands) {
  std::string script = R"sh(function __chainsift_is
  contains -- $argv[1] (commandline -opc)[2]
end
)sh";
  for (const Completable& command : commands) {
    script += fmt::format("complete -c chainsift -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, shell_word(command.summary));
    const std::string start =
        fmt::format("complete -c chainsift -n '__chainsift_is {}'", command.name);
    if (!command.words.empty()) {
      script += fmt::format("{} -f -a '{}'\n", start, fmt::join(command.words, " "));
    }
    for (const Option& option : command.options) {
      std::string value = takes_number(option) ? " -x" : takes_value(option) ? " -r" : "";
      if (!option.choices.empty())
        value = fmt::format(" -x -a '{}'", fmt::join(option.choices, " "));
      script += fmt::format("{}{} -l {}{} -d {}\n", start, option.name == "output" ? " -s o" : "",
                            option.name, value, shell_word(option.help));
    }
  }
  return script;
}

}  // namespace

std::vector<std::string> shell_names() { return {"bash", "zsh", "fish"}; }

std::string completion_script(const std::string& shell, const std::vector<Completable>& commands) {
  return (shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script)(commands);
}

}  // namespace chainsift
