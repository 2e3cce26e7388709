#include "output/page.h"

#include <cmath>

#include "base/random.h"
#include "output/scale.h"
#include "support/files.h"

namespace chainsift {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

std::vector<std::string> ticks(const Axis& axis, const std::vector<double>& values) {
  const Scale scale(axis, values);
  std::vector<std::string> labels;
  for (const Tick& tick : scale.ticks()) labels.push_back(tick.label);
  return labels;
}

TEST(Page, ShowsAllTextAsText) {
  const std::string text = "<script>\"&\xff";
  const Series series{.name = text, .x = {1}, .y = {1}};
  Page page(text);
  page.heading(text);
  page.paragraph(text);
  page.table({{text}, {text}}, text);
  page.chart(LineChart{text, {text}, {text}, {series}});
  page.chart(BarChart{text, {text}, {text}, {series}});
  const std::string html = page.html();
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_EQ(occurrences(html, "&lt;script&gt;&quot;&amp;\uFFFD"), 20);
}

TEST(Page, GroupsNeighbouringChartsAndAlignsNumbers) {
  Page page("Report");
  page.chart(LineChart{});
  page.chart(BarChart{});
  page.table({{"Method", "F1"}, {"a", "0.9 (0.8-1.0)"}, {"b"}});
  page.chart(LineChart{});
  const std::string html = page.html();
  EXPECT_EQ(occurrences(html, "class=\"charts\""), 2);
  for (const std::string tag : {"div", "svg", "figure", "table"}) {
    EXPECT_EQ(occurrences(html, "<" + tag), occurrences(html, "</" + tag)) << tag;
  }
  EXPECT_THAT(html, HasSubstr("<td>a</td><td class=\"number\">0.9 (0.8-1.0)</td>"));
  EXPECT_THAT(html, HasSubstr("<td>b</td><td class=\"number\"></td>"));
}

TEST(Chart, PutsValuesWhereTheAxesSay) {
  // The frame runs from x 32.4 to 440, and from y 250 up to 10.
  const std::string line = chart_figure(LineChart{.series = {{.x = {0, 0.5, 0.7, 1},
                                                              .y = {0, 0.25, NAN, 1},
                                                              .low = {0, 0, 0, 1},
                                                              .high = {0.5, 0.5, 0, 1}}},
                                                  .diagonal = true});
  EXPECT_THAT(line, HasSubstr(R"("line" d="M32.4 250.0L236.2 190.0M440.0 10.0")"));
  EXPECT_THAT(line, HasSubstr(R"("band" d="M32.4 130.0L236.2 130.0L236.2 250.0L32.4 250.0Z)"));
  EXPECT_THAT(line, HasSubstr(R"("diagonal" d="M32.4 250.0L440.0 10.0")"));
  EXPECT_EQ(occurrences(line, "<circle"), 1);  // A lone point would otherwise vanish.

  const std::string bars =
      chart_figure(BarChart{.groups = {"a", "b", "c"}, .series = {{.y = {0.75, NAN, 1}}}});
  EXPECT_EQ(occurrences(bars, "<rect"), 2);
  EXPECT_THAT(bars, HasSubstr(R"(y="70.0" width="39.6" height="180.0"><title>a: 0.75<)"));
}

TEST(Chart, HasTidyTicks) {
  EXPECT_THAT(ticks({}, {0.83, 0.97}), ElementsAre("0.80", "0.85", "0.90", "0.95", "1.00"));
  EXPECT_THAT(ticks({}, {20000, 39000}),
              ElementsAre("20,000", "25,000", "30,000", "35,000", "40,000"));
  EXPECT_THAT(ticks({}, {-1, 2}), ElementsAre("-1", "0", "1", "2"));
  EXPECT_THAT(ticks({.min = 0, .max = 0.3}, {5}),
              ElementsAre("0.00", "0.05", "0.10", "0.15", "0.20", "0.25", "0.30"));
  EXPECT_THAT(ticks({.logarithmic = true}, {0, 2, 4, 8}), ElementsAre("2", "4", "8"));
}

TEST(Chart, DrawsAnyNumbers) {
  const std::vector<double> odd = {0, 1, 1, 1 + 1e-15, -3, 1e-320, 1e299, 1e308, NAN, INFINITY};
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const size_t count = random.below(4);
    const auto some = [&] { return random.sample(odd, count); };
    const auto axis = [&] {
      Axis result{.logarithmic = random.chance(0.3)};
      if (random.chance(0.3)) result.min = 1;
      if (random.chance(0.3)) result.max = 2;
      return result;
    };
    const Series series{"", some(), some(), some(), some(), true};
    ASSERT_THAT(chart_figure(LineChart{"", axis(), axis(), {series}, true}) +
                    chart_figure(BarChart{"", axis(), std::vector<std::string>(count), {series}}),
                Not(ContainsRegex("nan|inf")));
  }
}

TEST(Chart, RefusesWhatItCannotDraw) {
  EXPECT_THAT([] { chart_figure(LineChart{.series = {{.x = {1, 2}, .y = {1}}}}); },
              fails_with("unequal length"));
  EXPECT_THAT([] { chart_figure(BarChart{.y = {.min = 1, .max = 1}}); },
              fails_with("impossible limits"));
}

}  // namespace
}  // namespace chainsift
