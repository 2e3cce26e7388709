#include "output/page.h"

#include <fmt/format.h>

#include "output/escape.h"
#include "output/text_table.h"

namespace chainsift {
namespace {

// The dark theme is for screens only, so that paper is always white.
constexpr std::string_view kStyle = R"(
:root { color-scheme: light; --paper: #fff; --ink: #1c2128; --soft: #59636e; --rule: #e3e6ea;
  --c0: #1f6fc5; --c1: #dd6b12; --c2: #12916b; --c3: #c43d5b;
  --c4: #7d58c2; --c5: #a88a00; --c6: #27a5c4; --c7: #6e7781; }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --paper: #14171c; --ink: #e4e8ed; --soft: #9aa4b0; --rule: #2b313a;
    --c0: #5ea5f2; --c1: #f59a4c; --c2: #43c59b; --c3: #f0738f;
    --c4: #ae91ec; --c5: #d9bf45; --c6: #6fd6ee; --c7: #9aa4b0; }
}
body { margin: 0; background: var(--paper); color: var(--ink);
  font: 15px/1.55 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; }
main { max-width: 66rem; margin: 0 auto; padding: 2.5rem 1.5rem 4rem; }
h1, h2 { line-height: 1.25; font-weight: 650; break-after: avoid; }
h1 { font-size: 1.9rem; margin: 0 0 1rem; letter-spacing: -0.01em; }
h2 { font-size: 1.25rem; margin: 2.5rem 0 1rem; padding-top: 1.25rem;
  border-top: 1px solid var(--rule); }
h1, h2, p, figcaption, li { overflow-wrap: anywhere; }
p { max-width: 46rem; margin: 0.75rem 0; }
.scroll { overflow-x: auto; margin: 1.25rem 0 1.75rem; }
table { border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums;
  min-width: min(100%, 30rem); }
caption, figcaption { font-size: 0.9375rem; font-weight: 600; text-align: left;
  padding-bottom: 0.5rem; }
th, td { padding: 0.4rem 0.75rem; text-align: left; border-bottom: 1px solid var(--rule); }
th:first-child, td:first-child { padding-left: 0; }
th:last-child, td:last-child { padding-right: 0; }
th { color: var(--soft); font-weight: 600; vertical-align: bottom; border-color: var(--soft); }
.number { text-align: right; }
td.number { white-space: nowrap; }
.charts { display: grid; gap: 2rem 2.5rem; margin: 1.5rem 0;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 22rem), 1fr)); }
figure { margin: 0; }
figure, tr { break-inside: avoid; }
figure > svg { display: block; width: 100%; }
text { font-size: 12px; fill: var(--soft); }
text.title { fill: var(--ink); }
.middle, .title { text-anchor: middle; }
.end { text-anchor: end; }
.grid { stroke: var(--rule); }
.axis, .diagonal { stroke: var(--soft); }
.diagonal { stroke-dasharray: 4 4; }
.line { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.band { fill: currentColor; opacity: 0.16; }
.whisker { stroke: var(--ink); stroke-width: 1.2; }
rect, circle { fill: currentColor; }
circle { stroke: var(--paper); }
.again .line { stroke-dasharray: 6 3; }
.again rect, .again.block { opacity: 0.5; }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0.1rem 1.1rem;
  margin: 0.4rem 0 0; padding: 0; list-style: none; font-size: 0.8125rem; }
.legend i { display: inline-block; margin-right: 0.4rem; vertical-align: middle; }
.stroke { width: 1.1rem; border-top: 3px solid; }
.stroke.again { border-top-style: dashed; }
.block { border: 5px solid; }
.s0 { color: var(--c0); } .s1 { color: var(--c1); } .s2 { color: var(--c2); }
.s3 { color: var(--c3); } .s4 { color: var(--c4); } .s5 { color: var(--c5); }
.s6 { color: var(--c6); } .s7 { color: var(--c7); }
@page { margin: 16mm; }
@media print {
  :root { font-size: 12px; }
  body { font-size: 1rem; }
  main { max-width: none; padding: 0; }
  .scroll { overflow: visible; }
  td { overflow-wrap: break-word; }
  td.number { white-space: normal; }
  .charts { grid-template-columns: 1fr 1fr; }
}
)";

}  // namespace

Page::Page(std::string_view title) : title_(html_text(title)) {}

void Page::heading(std::string_view text) { add("<h2>" + html_text(text) + "</h2>\n"); }

void Page::paragraph(std::string_view text) { add("<p>" + html_text(text) + "</p>\n"); }

void Page::table(const std::vector<std::vector<std::string>>& rows, std::string_view caption) {
  if (rows.empty()) return;
  const std::vector<bool> numbers = number_columns(rows);
  std::string markup = "<div class=\"scroll\"><table>\n";
  if (!caption.empty()) markup += "<caption>" + html_text(caption) + "</caption>\n";
  for (size_t row = 0; row < rows.size(); ++row) {
    markup += row == 0 ? "<thead><tr>" : "<tr>";
    for (size_t column = 0; column < numbers.size(); ++column) {
      markup += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td",
                            numbers[column] ? " class=\"number\"" : "",
                            column < rows[row].size() ? html_text(rows[row][column]) : "");
    }
    markup += row == 0 ? "</tr></thead>\n<tbody>\n" : "</tr>\n";
  }
  add(markup + "</tbody></table></div>\n");
}

void Page::chart(const LineChart& chart) { add(chart_figure(chart), true); }

void Page::chart(const BarChart& chart) { add(chart_figure(chart), true); }

void Page::add(std::string_view markup, bool in_grid) {
  if (in_grid != in_grid_) body_ += in_grid ? "<div class=\"charts\">\n" : "</div>\n";
  in_grid_ = in_grid;
  body_ += markup;
}

std::string Page::html() const {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<main>
<h1>{0}</h1>
{2}{3}</main>
</body>
</html>
)",
                     title_, kStyle, body_, in_grid_ ? "</div>\n" : "");
}

}  // namespace chainsift
