#include "features/telling.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace chainsift {
namespace {

constexpr std::string_view kShareOf = "of ";

template <class Fill>
std::string fill_places(std::string_view told, Fill fill) {
  std::string text;
  for (size_t open = 0; (open = told.find('{')) != std::string_view::npos;) {
    const size_t close = told.find('}', open);
    text += told.substr(0, open);
    text += fill(told.substr(open + 1, close - open - 1));
    told.remove_prefix(close + 1);
  }
  return text += told;
}

std::string number(double value) {
  if (value >= 99.5 && value < 1e15) return with_commas(std::llround(value));
  return fmt::format("{:.{}g}", value, std::abs(value) < 10 ? 2 : 3);
}

std::string percent(double share) {
  if (share > 0 && share < 0.005) return "under 1%";
  if (share < 1 && share > 0.995) return "over 99%";
  return number(std::round(100 * share)) + "%";
}

std::string duration(double seconds) {
  constexpr std::pair<double, std::string_view> kUnits[] = {
      {365.25 * 86400, "year"}, {86400, "day"}, {3600, "hour"}, {60, "minute"}};
  for (const auto& [size, unit] : kUnits) {
    if (seconds >= 2 * size) return counted(std::llround(seconds / size), unit);
  }
  return counted(std::llround(seconds), "second");
}

}  // namespace

std::string tell(std::span<const Feature> features, size_t index, std::span<const float> row) {
  const Feature& feature = features[index];
  const double value = row[index];
  if (feature.told.empty()) {
    std::string text = feature.sentence;
    text.front() = absl::ascii_tolower(text.front());
    text.back() = ':';
    return text + " " + number(value);
  }
  if (value < 0 && !feature.if_missing.empty()) return feature.if_missing;
  return fill_places(feature.told, [&](std::string_view place) -> std::string {
    if (place.starts_with(kShareOf)) {
      const auto whole = std::ranges::find(features, place.substr(kShareOf.size()), &Feature::name);
      const double count = row[whole - features.begin()];
      return fmt::format("{} of {}", number(std::round(value * count)), number(count));
    }
    if (place == "s") return value == 1 ? "" : "s";
    if (place == "%") return percent(value);
    if (place == "x") return value < 1.5 ? percent(value) + " of" : number(value) + " times";
    const double plain = place.starts_with('e') ? std::expm1(value) : value;
    return place.ends_with('t') ? duration(plain) : number(plain);
  });
}

std::string meaning_of(std::string_view told) {
  std::string text = fill_places(told, [](std::string_view place) {
    if (place == "s") return "s";
    if (place.starts_with(kShareOf)) return "this share of its";
    if (place == "%") return "this share";
    if (place == "x") return "this many times";
    if (place == "t") return "this many seconds";
    if (place == "et") return "this many (logged) seconds";
    return place == "e" ? "this many (logged)" : "this many";
  });
  text.front() = absl::ascii_toupper(text.front());
  return text + ".";
}

}  // namespace chainsift
