#include "report/markup.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace krylith::cli::markup {
namespace {

/// With U+FFFD for the bytes that aren't UTF-8, as in the JSON report.
std::string to_utf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --ink: #1c2430; --faint: #5d6878; --rule: #d9dee6; --paper: #fff; --tint: #f4f6f9;
  --c0: #1f6fc4; --c1: #e07b00; --c2: #18915b; --c3: #cf3a4a; --c4: #8455c9; --c5: #0f9bb0; --c6: #93612f; --c7: #cf52a5;
  --c8: #7d8490; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --faint: #9aa5b4; --rule: #343c48; --paper: #14181e; --tint: #1d232b; --c0: #5aa5f2; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 60rem;
  margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; border-bottom: 1px solid var(--rule); }
p { color: var(--faint); margin: .3rem 0 .6rem; }
section { overflow-x: auto; break-inside: avoid; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1.2rem; }
dt { color: var(--faint); }
dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; font: 13px/22px ui-monospace, monospace; }
pre { background: var(--tint); padding: .7rem; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px;
  max-height: 24rem; overflow-y: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .6rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
.r { text-align: right; white-space: nowrap; }
svg { display: block; max-width: 100%; height: auto; font-size: 13px; }
svg text { fill: var(--ink); }
)";

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : to_utf8(text)) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      html += fmt::format("&#{};", int{c});
    } else {
      const bool is_control = c >= 0 && c < ' ' && c != '\n' && c != '\t';
      html += is_control ? "\uFFFD" : std::string(1, c);
    }
  }
  return html;
}

std::string section(std::string_view heading, std::string_view html, std::string_view caption) {
  if (html.empty()) return "";
  return fmt::format("<section><h2>{}</h2>{}\n{}</section>\n", escaped(heading),
                     caption.empty() ? "" : "<p>" + escaped(caption) + "</p>", html);
}

std::string preformatted(std::string_view text) { return text.empty() ? "" : "<pre>" + escaped(text) + "</pre>\n"; }

std::string definitions(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<dl>\n";
  for (const auto& row : rows) html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escaped(row[0]), escaped(row[1]));
  return html + "</dl>\n";
}

std::string table(std::string_view alignments, const std::vector<std::vector<std::string>>& rows) {
  if (rows.size() < 2) return "";
  std::string html = "<table>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (std::size_t j = 0; j < row.size(); ++j) {
      html += fmt::format("<{0}{1}>{2}</{0}>", &row == rows.data() ? "th" : "td",
                          alignments[j] == 'r' ? " class=\"r\"" : "", escaped(row[j]));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string page(std::string_view title, std::string_view html) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escaped(title), style, html);
}

}  // namespace krylith::cli::markup
