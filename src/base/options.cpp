#include "base/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"

namespace chainsift {
namespace {

template <class Number>
void parse(const Option& option, std::string_view text, Number& field) {
  Number number{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto value = static_cast<double>(number);
  const bool bounded = option.min < option.max;
  if (problem != std::errc() || end != text.data() + text.size() || !std::isfinite(value) ||
      (bounded && (value < option.min || value > option.max))) {
    fail<UsageError>("--{} takes a {}number{}, not '{}'", option.name,
                     std::is_integral_v<Number> ? "whole " : "",
                     bounded ? fmt::format(" from {} to {}", option.min, option.max) : "", text);
  }
  field = number;
}

void parse(const Option& option, std::string_view text, bool& field) {
  if (!absl::SimpleAtob(text, &field)) {
    fail<UsageError>("--{} takes true or false, not '{}'", option.name, text);
  }
}

void parse(const Option& option, std::string_view text, std::string& field) {
  if (option.choices.empty()) {
    field = text;
    return;
  }
  field = absl::AsciiStrToLower(text);
  if (std::ranges::find(option.choices, field) == option.choices.end()) {
    fail<UsageError>("--{} takes one of {}, not '{}'", option.name, fmt::join(option.choices, ", "),
                     text);
  }
}

void parse(const Option& option, std::string_view text, std::vector<std::string>& field) {
  field.clear();
  for (const std::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    parse(option, absl::StripAsciiWhitespace(item), field.emplace_back());
  }
}

}  // namespace

void Option::set(std::string_view text) const {
  std::visit([&](auto* target) { parse(*this, text, *target); }, field);
}

Flags values_of(const Options& options) {
  Flags flags;
  for (const Option& option : options) flags.emplace_back(option.name, option.get());
  return flags;
}

std::string Option::get() const {
  return std::visit(
      []<class T>(const T* target) {
        if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          return fmt::format("{}", fmt::join(*target, ","));
        } else {
          return fmt::format("{}", *target);
        }
      },
      field);
}

}  // namespace chainsift
