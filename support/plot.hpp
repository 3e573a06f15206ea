// Line plots as SVG, and escaping of text for SVG and HTML.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpdial {

struct Series {
  enum class Style { line, dashed, faint, points };

  std::string name;  // If empty, the series has no legend entry.
  int colour = 0;    // An index into the palette.
  Style style = Style::line;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> low;  // With `high`, an optional band.
  std::vector<double> high;

  void add(double x_value, double y_value, double band_low, double band_high) {
    x.push_back(x_value);
    y.push_back(y_value);
    low.push_back(band_low);
    high.push_back(band_high);
  }
};

struct Plot {
  std::string x_label;
  std::string y_label;
  bool log_x = false;
  std::vector<Series> series;
  std::function<std::string(double)> x_text;  // Optional formatter of the x tick labels.

  // An <svg> element, which is also a whole SVG file.
  std::string to_svg(int width = 720, int height = 340) const;
};

std::string escape_markup(std::string_view text);

}  // namespace gpdial
