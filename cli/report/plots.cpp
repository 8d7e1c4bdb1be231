#include "report/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "report/markup.hpp"
#include "wording.hpp"

namespace krylith::cli::plots {
namespace {

constexpr int line_height = 20;

std::string svg(std::string_view description, double width, double height, std::string_view shapes) {
  return fmt::format(R"(<svg role="img" aria-label="{0}" width="{1:.0f}" viewBox="0 0 {1:.0f} {2:.0f}">{3}</svg>)",
                     description, width, height, shapes) +
         '\n';
}

/// `anchor` is start, middle or end.
std::string text_at(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" dy=".35em" text-anchor="{}">{}</text>)", x, y, anchor,
                     markup::escaped(text));
}

std::string colour_of(std::size_t k) { return fmt::format("var(--c{})", k % 9); }

std::string box(double x, double y, double width, double height, std::string_view fill) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y, width, height,
                     fill);
}

std::string stroke(std::string_view path, std::string_view colour, double width, int dashes = 0) {
  constexpr std::array patterns{"none", "7 4", "2 3", "9 3 2 3"};
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>)", path, colour,
                     width, patterns[dashes % patterns.size()]);
}

/// The frame of the convergence plot. Iterations go on a log scale too if the curves' lengths differ widely.
class Axes {
 public:
  static constexpr double left = 64;
  static constexpr double right = 690;
  static constexpr double top = 12;
  static constexpr double bottom = 372;

  Axes(const std::vector<Curve>& curves, double rtol) {
    double shortest = HUGE_VAL;
    if (rtol > 0) take_in(rtol);
    for (const Curve& curve : curves) {
      const auto iterations = static_cast<double>(curve.residuals.size() - 1);
      shortest = std::min(shortest, iterations);
      iterations_ = std::max(iterations_, iterations);
      for (const double residual : curve.residuals) take_in(residual);
    }
    is_logarithmic_ = iterations_ > 20 * std::max(shortest, 5.0);
  }

  double x(double iteration) const {
    return std::lerp(left, right,
                     is_logarithmic_ ? std::log1p(iteration) / std::log1p(iterations_) : iteration / iterations_);
  }

  /// What is off the scale, such as zero, lies on its edge.
  double y(double residual) const {
    const double decade = std::isnan(residual) ? highest_ : std::clamp(std::log10(residual), lowest_, highest_);
    return std::lerp(bottom, top, (decade - lowest_) / (highest_ - lowest_));
  }

  std::string draw() const {
    std::string shapes;
    const int decades = static_cast<int>(std::ceil((highest_ - lowest_) / 12));
    for (int decade = static_cast<int>(highest_); decade >= lowest_; decade -= decades) {
      const double level = y(std::pow(10.0, decade));
      shapes += stroke(fmt::format("M{} {:.1f}H{}", left, level, right), "var(--rule)", 1) +
                text_at(left - 6, level, "end", decade == 0 ? "1" : fmt::format("1e{}", decade));
    }
    for (std::int64_t tick = 0; static_cast<double>(tick) <= iterations_; tick = tick_after(tick)) {
      const double place = x(static_cast<double>(tick));
      shapes += stroke(fmt::format("M{:.1f} {}V{}", place, top, bottom), "var(--rule)", 1) +
                text_at(place, bottom + 14, "middle", std::to_string(tick));
    }
    return shapes + text_at((left + right) / 2, bottom + 34, "middle", "iteration") + "<g transform=\"rotate(-90)\">" +
           text_at(-(top + bottom) / 2, 9, "middle", "relative residual") + "</g>";
  }

 private:
  /// A method that blows up mustn't flatten the others.
  void take_in(double residual) {
    if (!(residual > 0)) return;
    lowest_ = std::min(lowest_, std::max(std::floor(std::log10(residual)), -20.0));
    highest_ = std::max(highest_, std::min(std::ceil(std::log10(residual) - 1e-9), 8.0));
  }

  std::int64_t tick_after(std::int64_t tick) const {
    if (is_logarithmic_) return std::max<std::int64_t>(10 * tick, 1);
    for (std::int64_t unit = 1;; unit *= 10) {
      for (const std::int64_t step : {unit, 2 * unit, 5 * unit}) {
        if (static_cast<double>(10 * step) >= iterations_) return tick + step;
      }
    }
  }

  double iterations_ = 1;
  double lowest_ = -1;
  double highest_ = 0;
  bool is_logarithmic_ = false;
};

/// Of the points that share a pixel's width, only the highest and the lowest are drawn, and always the last.
std::string trace(const std::vector<double>& residuals, const Axes& axes) {
  const auto x = [&](auto point) { return axes.x(static_cast<double>(point - residuals.begin())); };
  std::string path;
  const auto draw_to = [&](auto point) {
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(point), axes.y(*point));
  };
  for (auto first = residuals.begin(), last = first; first != residuals.end(); first = last) {
    while (last != residuals.end() && x(last) < x(first) + 1) ++last;
    const auto [low, high] = std::minmax_element(first, last);
    draw_to(std::min(low, high));
    if (low != high) draw_to(std::max(low, high));
  }
  draw_to(residuals.end() - 1);
  return path;
}

}  // namespace

std::string sparsity(const Survey& A) {
  const auto& [rows, cols, counts] = A.picture;
  if (counts.empty()) return "";
  constexpr int shades = 6;
  const double fullest = std::log1p(static_cast<double>(std::ranges::max(counts)));
  const auto shade_of = [&](std::int64_t count) {
    return count == 0 ? 0 : static_cast<int>(std::ceil(shades * (std::log1p(static_cast<double>(count)) / fullest)));
  };
  std::array<std::string, shades + 1> paths;
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0, end = 0; j < cols; j = end) {
      const int shade = shade_of(counts[i * cols + j]);
      while (end < cols && shade_of(counts[i * cols + end]) == shade) ++end;
      if (shade > 0) paths[shade] += fmt::format("M{} {}h{}", j, i, end - j);
    }
  }

  const double aspect = std::clamp(static_cast<double>(A.cols) / static_cast<double>(A.rows), 0.25, 4.0);
  const double width = 512 * std::min(aspect, 1.0);
  const double height = width / aspect;
  constexpr double left = 90;
  std::string shapes =
      box(left, line_height, width, height, "var(--tint)") +
      fmt::format(
          R"svg(<g transform="translate({} {}) scale({} {}) translate(0 .5)" stroke="var(--c0)" shape-rendering="crispEdges">)svg",
          left, line_height, width / static_cast<double>(cols), height / static_cast<double>(rows));
  for (int shade = 1; shade <= shades; ++shade)
    shapes += fmt::format(R"(<path opacity="{:.2f}" d="{}"/>)", 0.25 + 0.75 * shade / shades, paths[shade]);
  shapes += "</g>" + text_at(left, 9, "start", "1") + text_at(left + width, 9, "end", std::to_string(A.cols)) +
            text_at(left - 6, line_height + 7, "end", "1") +
            text_at(left - 6, line_height + height - 7, "end", std::to_string(A.rows));
  return svg("sparsity", left + width, line_height + height, shapes);
}

std::string bars(const std::vector<Bar>& bars, const std::vector<std::string>& parts) {
  if (bars.empty()) return "";
  const auto total = [](const Bar& bar) { return std::accumulate(bar.parts.begin(), bar.parts.end(), 0.0); };
  const double longest = total(std::ranges::max(bars, {}, total));
  const auto widest = std::ranges::max(bars, {}, [](const Bar& bar) { return bar.label.size(); }).label.size();
  const double left = std::max(90.0, 7.5 * static_cast<double>(widest) + 12);
  std::string shapes;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const double x = left + 90 * static_cast<double>(k);
    shapes += box(x, 4, 12, 12, colour_of(k)) + text_at(x + 17, 10, "start", parts[k]);
  }
  double y = parts.empty() ? 0 : line_height + 4;
  for (const Bar& bar : bars) {
    double x = left;
    for (std::size_t k = 0; k < bar.parts.size(); ++k) {
      const double width = bar.parts[k] > 0 ? std::max(1.0, 512 * bar.parts[k] / longest) : 0;
      shapes += box(std::exchange(x, x + width), y + 2, width, line_height - 4, colour_of(k));
    }
    shapes += text_at(left - 6, y + 10, "end", bar.label) + text_at(x + 6, y + 10, "start", bar.text);
    y += line_height;
  }
  return svg("bar chart", left + 512 + 180, y, shapes);
}

/// Bins are equal, or double in width where a few rows are far longer than most.
std::string row_lengths(const Survey& A) {
  if (A.rows == 0) return "";
  const std::int64_t shortest = A.row_lengths.front().length;
  const std::int64_t longest = A.row_lengths.back().length;
  const bool doubles = longest > 64 && longest > 8 * (A.nnz / A.rows);
  std::vector<Bar> bins;
  auto next = A.row_lengths.begin();
  for (std::int64_t first = shortest, last = 0; first <= longest; first = last + 1) {
    last = std::min(longest, doubles ? 2 * first - (first > 0 ? 1 : 0) : first + (longest - shortest) / 24);
    std::int64_t rows = 0;
    for (; next != A.row_lengths.end() && next->length <= last; ++next) rows += next->rows;
    bins.push_back({first == last ? std::to_string(first) : fmt::format("{} to {}", first, last),
                    {static_cast<double>(rows)},
                    rows > 0 ? counted(rows, "row") : ""});
  }
  return bars(bins);
}

std::string convergence(const std::vector<Curve>& curves, double rtol) {
  if (curves.empty()) return "";
  const Axes axes(curves, rtol);
  std::string shapes = axes.draw();
  double y = Axes::top + 6;
  const auto draw = [&](const std::string& path, const std::string& label, const std::string& colour, double width,
                        int dashes) {
    shapes += stroke(fmt::format("{}M{} {}h30", path, Axes::right + 20, y), colour, width, dashes) +
              text_at(Axes::right + 56, y, "start", label);
    y += line_height;
  };
  for (const auto& [label, residuals, colour, dashes] : curves)
    draw(trace(residuals, axes), label, colour_of(colour), 1.8, dashes);
  if (rtol > 0)
    draw(fmt::format("M{} {:.1f}H{}", Axes::left, axes.y(rtol), Axes::right), "tolerance", "var(--ink)", 1, 2);
  return svg("convergence", 940, std::max(y, Axes::bottom + 46), shapes);
}

}  // namespace krylith::cli::plots
