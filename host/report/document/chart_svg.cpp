#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "base/text.hpp"
#include "report/document/document.hpp"
#include "report/document/scale.hpp"

namespace clgauge {
namespace {

// In pixels.
constexpr double width = 800;
constexpr double margin = 16;
constexpr double line_height = 16;
constexpr double letter_width = 7;  ///< Generous, since the reader's fonts are not known.

const char* colour_of(const Chart::Series& series) {
  constexpr std::array colours{"#0b6fb8", "#d9600f", "#13936b", "#b8478f", "#c99700", "#5b4fc4",
                               "#3fa7c9", "#8a5a2b", "#6b7280", "#7fa31c", "#c62f3e", "#1f2937"};
  return colours.at(series.colour % colours.size());
}

const char* dashes_of(const Chart::Series& series) {
  constexpr std::array dashes{"none", "7 4", "2 3", "10 3 2 3"};
  return dashes.at(series.pattern % dashes.size());
}

double width_of(const std::string& text) { return letter_width * static_cast<double>(display_width(text)); }

/// A point's place in the picture.
struct Spot {
  double x;
  double y;
};
using Spots = std::vector<Spot>;

bool mostly_on(const Spots& some, const Spots& others) {
  const auto is_covered = [&](const Spot& spot) {
    return std::ranges::any_of(
        others, [&](const Spot& other) { return std::hypot(spot.x - other.x, spot.y - other.y) < 2; });
  };
  return 2 * std::ranges::count_if(some, is_covered) > std::ssize(some);
}

/// Draws from the top down.
class Picture {
 public:
  explicit Picture(const Chart& chart) : chart_(&chart), root_(document_.append_child("svg")) {
    root_.append_attribute("xmlns") = "http://www.w3.org/2000/svg";
    root_.append_attribute("font-family") = "sans-serif";
    root_.append_attribute("font-size") = 12;
    root_.append_child("title").text() = printable(chart.title).c_str();
    add("rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
  }

  std::string draw() {
    for (const std::string& line : wrapped(chart_->title, 90)) {
      text(margin, top_ += line_height, line).append_attribute("font-weight") = "bold";
    }
    draw_legend();
    if (chart_->rows.empty()) {
      draw_curves();
    } else {
      draw_bars();
    }
    root_.append_attribute("width") = width;
    root_.append_attribute("height") = top_ + margin;
    root_.append_attribute("viewBox") = fmt::format("0 0 {} {}", width, top_ + margin).c_str();
    std::ostringstream out;
    document_.save(out, "");
    return out.str();
  }

 private:
  static std::string px(double pixels) { return fmt::format("{:.1f}", pixels); }

  pugi::xml_node add(const char* name, const std::vector<std::pair<const char*, std::string>>& attributes) {
    pugi::xml_node node = root_.append_child(name);
    for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
    return node;
  }

  /// `y` is the middle of the letters.
  pugi::xml_node text(double x, double y, const std::string& words, const char* anchor = "start") {
    pugi::xml_node node =
        add("text", {{"x", px(x)}, {"y", px(y + 4)}, {"text-anchor", anchor}, {"fill", "#222"}});
    node.text() = printable(words).c_str();
    return node;
  }

  pugi::xml_node line(double x1, double y1, double x2, double y2, const char* colour) {
    return add("line", {{"x1", px(x1)}, {"y1", px(y1)}, {"x2", px(x2)}, {"y2", px(y2)}, {"stroke", colour}});
  }

  void draw_legend() {
    constexpr double sample = 26;
    double x = width;
    for (const Chart::Series& series : chart_->series) {
      if (series.name.empty()) continue;
      if (x + sample + width_of(series.name) > width - margin) {
        x = margin;
        top_ += line_height + 2;
      }
      pugi::xml_node mark = line(x, top_, x + sample - 6, top_, colour_of(series));
      mark.append_attribute("stroke-width") = chart_->rows.empty() ? 2 : 9;
      mark.append_attribute("stroke-dasharray") = dashes_of(series);
      text(x + sample, top_, series.name);
      x += sample + width_of(series.name) + margin;
    }
    top_ += line_height + 4;
  }

  std::vector<double> values() const {
    std::vector<double> all;
    if (chart_->base) all.push_back(*chart_->base);
    if (!chart_->log_value && chart_->x_names.empty()) all.push_back(0);
    for (const Chart::Series& series : chart_->series) {
      for (const Chart::Point& point : series.points) {
        // The shortest bar needs a length.
        const bool needs_room = chart_->log_value && !chart_->base && !chart_->rows.empty();
        all.insert(all.end(), {needs_room ? 0.7 * point.low : point.low, point.high});
      }
    }
    return all;
  }

  /// Labels that would touch the one before them are left out.
  void draw_x_axis(const Scale& scale, double bottom, const std::string& title,
                   const std::function<std::string(double)>& label_of) {
    double free_from = 0;
    for (const double tick : scale.ticks()) {
      const double x = scale.pixel(tick);
      const std::string label = label_of(tick);
      line(x, top_, x, bottom, "#ddd");
      if (x - width_of(label) / 2 < free_from) continue;
      text(std::min(x, width - width_of(label) / 2), bottom + 12, label, "middle");
      free_from = x + width_of(label) / 2 + letter_width;
    }
    text((scale.pixel(scale.ticks().front()) + scale.pixel(scale.ticks().back())) / 2, bottom + 32, title,
         "middle");
  }

  void draw_bars() {
    constexpr double bar = 14;
    struct Group {
      std::vector<std::string> name;
      std::vector<std::pair<const Chart::Series*, const Chart::Point*>> bars;
      std::vector<std::string> failures;
      double height() const {
        return 10 + std::max(line_height * static_cast<double>(name.size()),
                             bar * static_cast<double>(bars.size() + failures.size()));
      }
    };
    std::vector<Group> groups(chart_->rows.size());
    for (const Chart::Series& series : chart_->series) {
      for (const Chart::Point& point : series.points)
        groups.at(static_cast<size_t>(point.x)).bars.emplace_back(&series, &point);
      for (const auto& [x, label] : series.failures)
        groups.at(static_cast<size_t>(x))
            .failures.push_back(trimmed(label + " " + (series.name.empty() ? "" : "on " + series.name)));
    }
    double left = 0;
    double bottom = top_;
    for (size_t i = 0; i < groups.size(); ++i) {
      groups[i].name = wrapped(chart_->rows[i], 36);
      for (const std::string& part : groups[i].name) left = std::max(left, margin + width_of(part) + 8);
      bottom += groups[i].height();
    }
    const Scale scale(values(), chart_->log_value, left, width - 72);
    draw_x_axis(scale, bottom, chart_->value_label, [](double tick) { return tick_text(tick); });
    const double base = scale.pixel(chart_->base.value_or(scale.ticks().front()));
    for (const Group& group : groups) {
      const double middle = top_ + group.height() / 2;
      double y = middle - line_height * static_cast<double>(group.name.size() + 1) / 2;
      for (const std::string& part : group.name) text(left - 8, y += line_height, part, "end");
      y = middle - bar * static_cast<double>(group.bars.size() + group.failures.size() + 1) / 2;
      for (const auto& [series, point] : group.bars) {
        y += bar;
        line(base, y, scale.pixel(point->y), y, colour_of(*series)).append_attribute("stroke-width") =
            bar - 2;
        if (point->low < point->high) line(scale.pixel(point->low), y, scale.pixel(point->high), y, "#222");
        text(std::max(base, scale.pixel(point->high)) + 5, y, trimmed(figure(point->y) + " " + point->label));
      }
      for (const std::string& failure : group.failures)
        text(left + 5, y += bar, failure).append_attribute("fill") = "#b3261e";
      top_ += group.height();
    }
    top_ += 32;
  }

  /// A sweep has a tick at each of its steps.
  Scale x_scale(double left) const {
    std::set<double> xs;
    for (const Chart::Series& series : chart_->series) {
      for (const Chart::Point& point : series.points) xs.insert(point.x);
    }
    const std::vector<double> all(xs.begin(), xs.end());
    const bool is_sweep = std::ranges::all_of(chart_->series, &Chart::Series::joined);
    return is_sweep ? Scale::with_ticks(all, chart_->log_x, left, width - 40)
                    : Scale(all, chart_->log_x, left, width - 40);
  }

  void draw_series(const Chart::Series& series, const Spots& spots, const Scale& ys, double rim) {
    std::string corners;
    for (size_t i = 0; i < spots.size(); ++i) {
      const auto [x, y] = spots[i];
      const Chart::Point& point = series.points[i];
      corners += px(x) + "," + px(y) + " ";
      add("circle", {{"cx", px(x)},
                     {"cy", px(y)},
                     {"r", px((series.joined ? 2.5 : 4) + rim)},
                     {"fill", colour_of(series)}});
      if (point.low < point.high) line(x, ys.pixel(point.low), x, ys.pixel(point.high), colour_of(series));
    }
    if (!series.joined) return;
    add("polyline", {{"points", corners},
                     {"fill", "none"},
                     {"stroke", colour_of(series)},
                     {"stroke-width", px(2 + 2 * rim)},
                     {"stroke-dasharray", dashes_of(series)}});
  }

  /// Each label once: to the right of its mark, unless another mark of the series is there.
  void draw_labels(const std::vector<Spots>& spots) {
    std::set<std::string> written{""};
    for (size_t i = 0; i < spots.size(); ++i) {
      for (size_t k = 0; k < spots[i].size(); ++k) {
        const std::string& label = chart_->series[i].points[k].label;
        if (!written.insert(label).second) continue;
        const Spot at = spots[i][k];
        const bool is_crowded = std::ranges::any_of(spots[i], [&](const Spot& other) {
          return other.x > at.x + 12 && other.x < at.x + 12 + width_of(label) &&
                 std::abs(other.y - at.y - 9) < 10;
        });
        text(at.x + (is_crowded ? -4 : 12), at.y + (is_crowded ? 16 : 9), label,
             is_crowded ? "end" : "start");
      }
    }
  }

  void draw_curves() {
    constexpr double left = 84;
    const double bottom = top_ + 300;
    const Scale xs = x_scale(left);
    const Scale ys(values(), chart_->log_value, bottom, top_);
    draw_x_axis(xs, bottom, chart_->x_label, [&](double tick) {
      const auto& names = chart_->x_names;
      return names.empty() ? tick_text(tick, chart_->x_in_bytes)
                           : names[std::min(static_cast<size_t>(tick), names.size() - 1)];
    });
    for (const double tick : ys.ticks()) {
      line(left, ys.pixel(tick), width - 40, ys.pixel(tick), "#ddd");
      text(left - 6, ys.pixel(tick), tick_text(tick), "end");
    }
    text(-(top_ + bottom) / 2, margin, chart_->value_label, "middle").append_attribute("transform") =
        "rotate(-90)";
    std::vector<Spots> spots;
    for (const Chart::Series& series : chart_->series) {
      Spots& its = spots.emplace_back();
      for (const Chart::Point& point : series.points) its.push_back({xs.pixel(point.x), ys.pixel(point.y)});
    }
    for (size_t i = 0; i < spots.size(); ++i) {
      // A series that later ones would hide is wider, and shows as their rim.
      const auto covers = std::count_if(spots.begin() + static_cast<ptrdiff_t>(i) + 1, spots.end(),
                                        [&](const Spots& later) { return mostly_on(spots[i], later); });
      draw_series(chart_->series[i], spots[i], ys, 1.5 * std::min(static_cast<double>(covers), 3.0));
    }
    draw_labels(spots);
    top_ = bottom + 32;
  }

  const Chart* chart_;
  pugi::xml_document document_;
  pugi::xml_node root_;
  double top_ = 4;  ///< Where the next part goes.
};

}  // namespace

std::string chart_svg(const Chart& chart) {
  const ScaledUnit unit = chart.drawn_unit();
  Chart scaled = chart;
  scaled.value_label = unit.name;
  for (Chart::Series& series : scaled.series) {
    for (Chart::Point& point : series.points) {
      for (double* value : {&point.y, &point.low, &point.high}) *value /= unit.size;
    }
  }
  return Picture(scaled).draw();
}

}  // namespace clgauge
