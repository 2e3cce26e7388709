#include "output/chart.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/error.h"
#include "output/escape.h"
#include "output/scale.h"

namespace chainsift {
namespace {

// In the SVG's own units, which are about pixels.
constexpr double kWidth = 468;
constexpr double kTop = 10;
constexpr double kBottom = 250;
constexpr double kRight = kWidth - 28;
constexpr double kLetterWidth = 6.8;
constexpr size_t kColours = 8;  // Further series repeat them, dashed or paler.

std::string series_class(size_t index) {
  return fmt::format("s{}{}", index % kColours, index / kColours % 2 == 1 ? " again" : "");
}

void check(const Series& series, size_t count) {
  if (series.y.size() != count || series.low.size() != series.high.size() ||
      (!series.low.empty() && series.low.size() != count)) {
    fail("the series '{}' has lists of unequal length", series.name);
  }
}

std::vector<double> heights(const std::vector<Series>& all) {
  std::vector<double> values;
  for (const Series& series : all) {
    for (const auto* list : {&series.y, &series.low, &series.high}) {
      values.insert(values.end(), list->begin(), list->end());
    }
  }
  return values;
}

// What both kinds of chart share: the vertical axis, the frame and the legend.
class Canvas {
 public:
  Canvas(const Axis& axis, std::vector<double> values) : scale_(axis, std::move(values)) {
    size_t letters = 0;
    for (const Tick& tick : scale_.ticks()) letters = std::max(letters, tick.label.size());
    left_ = (axis.title.empty() ? 12 : 32) + letters * kLetterWidth;
    for (const Tick& tick : scale_.ticks()) {
      line("grid", x(0), y(tick.value), x(1), y(tick.value));
      text("end", left_ - 8, y(tick.value) + 4, tick.label);
    }
    line("axis", x(0), kBottom, x(1), kBottom);
    text("title", 12, (kTop + kBottom) / 2, axis.title, -90);
  }

  const Scale& scale() const { return scale_; }
  double x(double share) const { return std::lerp(left_, kRight, std::clamp(share, -1e3, 1e3)); }
  double y(double value) const {
    return std::lerp(kBottom, kTop, std::clamp(scale_.share(value), -1e3, 1e3));
  }
  bool has_interval(const Series& series, size_t i) const {
    return !series.low.empty() && scale_.can_show(series.low[i]) && scale_.can_show(series.high[i]);
  }

  template <class... Args>
  void add(fmt::format_string<Args...> markup, Args&&... args) {
    fmt::format_to(std::back_inserter(svg_), markup, std::forward<Args>(args)...);
    svg_ += '\n';
  }
  void line(std::string_view style, double x1, double y1, double x2, double y2) {
    add(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x1, y1, x2, y2);
  }
  void text(std::string_view style, double left, double top, std::string_view words, int turn = 0) {
    add(R"svg(<text class="{}" transform="translate({:.1f} {:.1f}) rotate({})">{}</text>)svg",
        style, left, top, turn, html_text(words));
  }
  // An inner <svg> cuts off what leaves the frame, and needs no id that charts could clash on.
  void begin_data() {
    constexpr double kSpill = 4;  // Room for a marker on the edge.
    add(R"(<svg x="{0:.1f}" y="{1}" width="{2:.1f}" height="{3}" )"
        R"(viewBox="{0:.1f} {1} {2:.1f} {3}">)",
        left_ - kSpill, kTop - kSpill, kRight - left_ + 2 * kSpill, kBottom - kTop + 2 * kSpill);
  }

  std::string figure(std::string_view title, const std::vector<Series>& all, double height,
                     std::string_view key) const {
    std::string legend;
    for (size_t i = 0; i < all.size(); ++i) {
      if (all[i].name.empty()) continue;
      legend += fmt::format(R"(<li><i class="{} {}"></i>{}</li>)", key, series_class(i),
                            html_text(all[i].name));
    }
    if (!legend.empty()) legend = "<ul class=\"legend\">" + legend + "</ul>\n";
    return fmt::format(
        "<figure>\n<figcaption>{0}</figcaption>\n"
        "<svg viewBox=\"0 0 {1} {2:.0f}\" role=\"img\" aria-label=\"{0}\">\n{3}</svg>\n</svg>\n"
        "{4}</figure>\n",
        html_text(title), kWidth, height, svg_, legend);
  }

 private:
  Scale scale_;
  double left_;
  std::string svg_;
};

std::string tooltip(const Series& series, std::string_view place, double value) {
  return html_text(
      fmt::format("{}{}{}: {:.4g}", series.name, series.name.empty() ? "" : ", ", place, value));
}

void draw_line(Canvas& canvas, const Scale& across, const Series& series) {
  const auto shown = [&](size_t i) {
    return i < series.x.size() && across.can_show(series.x[i]) &&
           canvas.scale().can_show(series.y[i]);
  };
  const auto x = [&](size_t i) { return canvas.x(across.share(series.x[i])); };
  const auto point = [&](size_t i, double value) {
    return fmt::format("{:.1f} {:.1f}", x(i), canvas.y(value));
  };
  const auto banded = [&](size_t i) { return shown(i) && canvas.has_interval(series, i); };
  std::string band, path;
  for (size_t i = 0; i < series.x.size(); ++i) {
    if (shown(i)) path += (shown(i - 1) ? "L" : "M") + point(i, series.y[i]);
    if (!banded(i)) continue;
    band += (banded(i - 1) ? "L" : "M") + point(i, series.high[i]);
    if (banded(i + 1)) continue;
    for (size_t back = i; banded(back); --back) band += "L" + point(back, series.low[back]);
    band += 'Z';
  }
  if (!band.empty()) canvas.add(R"(<path class="band" d="{}"/>)", band);
  canvas.add(R"(<path class="line" d="{}"/>)", path);
  for (size_t i = 0; i < series.x.size(); ++i) {
    const bool alone = !shown(i - 1) && !shown(i + 1);
    if (!shown(i) || !(series.markers || alone)) continue;
    canvas.add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.2"><title>{}</title></circle>)", x(i),
               canvas.y(series.y[i]),
               tooltip(series, fmt::format("{:g}", series.x[i]), series.y[i]));
  }
}

// Names that do not fit under their group are slanted. Returns the height that they take.
double name_groups(Canvas& canvas, const std::vector<std::string>& groups) {
  constexpr double kSlant = 0.64;  // The sine and cosine of 40 degrees.
  constexpr double kReach = 0.77;
  const auto centre = [&](size_t i) { return canvas.x((i + 0.5) / groups.size()); };
  double longest = 0;
  int turn = -40;
  for (size_t i = 0; i < groups.size(); ++i) {
    const double length = groups[i].size() * kLetterWidth;
    longest = std::max(longest, length);
    if (length * kReach > centre(i)) turn = -90;  // It would leave the picture.
  }
  const bool level = longest * groups.size() <= canvas.x(1) - canvas.x(0);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (level) {
      canvas.text("middle", centre(i), kBottom + 18, groups[i]);
    } else {
      canvas.text("end", centre(i) + 4, kBottom + 11, groups[i], turn);
    }
  }
  return level ? 26 : 18 + longest * (turn == -90 ? 1 : kSlant);
}

}  // namespace

std::string chart_figure(const LineChart& chart) {
  std::vector<double> places;
  for (const Series& series : chart.series) {
    check(series, series.x.size());
    places.insert(places.end(), series.x.begin(), series.x.end());
  }
  const Scale across(chart.x, std::move(places));
  Canvas canvas(chart.y, heights(chart.series));
  for (const Tick& tick : across.ticks()) {
    const double x = canvas.x(across.share(tick.value));
    canvas.line("axis", x, kBottom, x, kBottom + 4);
    canvas.text("middle", x, kBottom + 18, tick.label);
  }
  canvas.text("title", canvas.x(0.5), kBottom + 38, chart.x.title);
  canvas.begin_data();
  const double low = std::max(across.low(), canvas.scale().low());
  const double high = std::min(across.high(), canvas.scale().high());
  if (chart.diagonal && low < high) {
    canvas.line("diagonal", canvas.x(across.share(low)), canvas.y(low),
                canvas.x(across.share(high)), canvas.y(high));
  }
  for (size_t i = 0; i < chart.series.size(); ++i) {
    canvas.add(R"(<g class="{}">)", series_class(i));
    draw_line(canvas, across, chart.series[i]);
    canvas.add("</g>");
  }
  return canvas.figure(chart.title, chart.series, kBottom + 44, "stroke");
}

std::string chart_figure(const BarChart& chart) {
  for (const Series& series : chart.series) check(series, chart.groups.size());
  std::vector<double> values = heights(chart.series);
  values.push_back(0);  // A bar's length is its meaning.
  Canvas canvas(chart.y, std::move(values));
  const double names_height = name_groups(canvas, chart.groups);
  canvas.begin_data();
  const Scale& scale = canvas.scale();
  const auto y = [&](double value) {
    return canvas.y(std::clamp(value, scale.low(), scale.high()));
  };
  for (size_t i = 0; i < chart.series.size(); ++i) {
    const Series& series = chart.series[i];
    canvas.add(R"(<g class="{}">)", series_class(i));
    for (size_t group = 0; group < chart.groups.size(); ++group) {
      if (!scale.can_show(series.y[group])) continue;
      const double room = (canvas.x(1) - canvas.x(0)) / chart.groups.size();
      const double slot = std::min(0.78 * room / chart.series.size(), 44.0);
      const double centre =
          canvas.x(0) + (group + 0.5) * room + (i + 0.5 - chart.series.size() / 2.0) * slot;
      const double tip = y(series.y[group]);
      canvas.add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}">)"
                 "<title>{}</title></rect>",
                 centre - 0.45 * slot, std::min(tip, y(0)), 0.9 * slot, std::abs(tip - y(0)),
                 tooltip(series, chart.groups[group], series.y[group]));
      if (canvas.has_interval(series, group)) {
        canvas.line("whisker", centre, y(series.low[group]), centre, y(series.high[group]));
      }
    }
    canvas.add("</g>");
  }
  return canvas.figure(chart.title, chart.series, kBottom + names_height, "block");
}

}  // namespace chainsift
