#include "support/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpdial {
namespace {

// The Okabe-Ito palette, which is colour-blind safe.
constexpr std::string_view palette[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#444444"};

// Maps values to pixels.
struct Axis {
  double from;
  double to;
  bool logarithmic = false;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  double transform(double value) const { return logarithmic ? std::log10(std::max(value, 1e-300)) : value; }
  void include(const std::vector<double>& values) {
    for (const double value : values) {
      low = std::min(low, transform(value));
      high = std::max(high, transform(value));
    }
  }
  void pad(double fraction) {
    if (low > high) low = high = 0;
    const double margin = high > low ? fraction * (high - low) : std::max(1.0, 1e-6 * std::abs(low));
    low -= margin;
    high += margin;
  }
  double operator()(double value) const { return from + (to - from) * (transform(value) - low) / (high - low); }

  // Round numbers: 1, 2 or 5 times a power of ten.
  std::vector<double> compute_ticks() const {
    std::vector<double> all;
    if (logarithmic) {
      for (int power = static_cast<int>(std::floor(low)); power <= high; ++power) {
        for (const int digit : {1, 2, 5}) all.push_back(digit * std::pow(10.0, power));
      }
      std::erase_if(all, [&](double tick) { return transform(tick) < low || transform(tick) > high; });
      return all;
    }
    const double power = std::pow(10.0, std::floor(std::log10((high - low) / 7)));
    const double min_step = (high - low) / 7 / power;
    const double step = power * (min_step <= 1 ? 1 : (min_step <= 2 ? 2 : (min_step <= 5 ? 5 : 10)));
    const double first = std::ceil(low / step);
    for (int i = 0; i < 10 && (first + i) * step <= high; ++i) all.push_back((first + i) * step + 0.0);
    return all;
  }
};

std::string draw_text(double x, double y, std::string_view anchor, std::string_view label,
                      std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor, attributes,
                     escape_markup(label));
}

std::string draw_grid(const Plot& plot, const Axis& x, const Axis& y) {
  constexpr std::string_view line = R"(<path d="M{:.1f} {:.1f}{}{:.1f}" stroke="#e3e3e3"/>)";
  std::string svg;
  for (const double tick : x.compute_ticks()) {
    svg += fmt::format(line, x(tick), y.from, 'V', y.to);
    svg += draw_text(x(tick), y.from + 18, "middle", plot.x_text ? plot.x_text(tick) : fmt::format("{:.10g}", tick));
  }
  for (const double tick : y.compute_ticks()) {
    svg += fmt::format(line, x.from, y(tick), 'H', x.to) +
           draw_text(x.from - 8, y(tick) + 4, "end", fmt::format("{:.10g}", tick));
  }
  svg += draw_text((x.from + x.to) / 2, y.from + 40, "middle", plot.x_label);
  return svg + draw_text(-(y.from + y.to) / 2, 16, "middle", plot.y_label, R"svg( transform="rotate(-90)")svg");
}

std::string draw_series(const Series& series, const Axis& x, const Axis& y) {
  const std::string_view colour = palette[series.colour % std::size(palette)];
  const auto point = [&](std::size_t i, const std::vector<double>& values) {
    return fmt::format("{:.1f},{:.1f} ", x(series.x[i]), y(values[i]));
  };
  std::string band;
  for (std::size_t i = 0; i < series.low.size(); ++i) band += point(i, series.low);
  for (std::size_t i = series.high.size(); i-- > 0;) band += point(i, series.high);
  // A dot is a zero-length stroke with round caps.
  const bool dots = series.style == Series::Style::points || series.x.size() == 1;
  std::string path;
  for (std::size_t i = 0; i < series.y.size(); ++i)
    path += (dots || i == 0 ? "M" : "L") + point(i, series.y) + (dots ? "h0" : "");
  const bool faint = series.style == Series::Style::faint;
  return fmt::format(R"(<polygon points="{}" fill="{}" opacity="0.18"/>)", band, colour) +
         fmt::format(
             R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round" opacity="{}"{}/>)", path,
             colour, dots ? 3.5 : (faint ? 1 : 2), faint ? 0.6 : 1,
             series.style == Series::Style::dashed ? R"( stroke-dasharray="6 6")" : "");
}

}  // namespace

std::string Plot::to_svg(int width, int height) const {
  Axis x{76, width - 24.0, log_x};
  Axis y{height - 50.0, 32};
  for (const Series& curve : series) {
    x.include(curve.x);
    for (const auto* values : {&curve.y, &curve.low, &curve.high}) y.include(*values);
  }
  x.pad(0.01);
  y.pad(0.05);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" )"
      R"(font-family="sans-serif" font-size="13" fill="#333"><rect width="{0}" height="{1}" fill="#fff"/>)",
      width, height);
  svg += draw_grid(*this, x, y);
  double legend = x.from;
  for (const Series& curve : series) {
    svg += draw_series(curve, x, y);
    if (curve.name.empty()) continue;
    svg += fmt::format(R"(<rect x="{}" y="10" width="12" height="12" fill="{}"/>)", legend,
                       palette[curve.colour % std::size(palette)]);
    svg += draw_text(legend + 17, 21, "start", curve.name);
    legend += 36 + 7.0 * static_cast<double>(curve.name.size());
  }
  return svg + "</svg>\n";
}

std::string escape_markup(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (std::string_view("<>&\"'").contains(letter)) {
      out += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      out += static_cast<unsigned char>(letter) < ' ' && letter != '\n' ? ' ' : letter;
    }
  }
  return out;
}

}  // namespace gpdial
