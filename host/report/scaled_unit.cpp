#include "report/scaled_unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace clgauge {

std::string figure(double value, int digits) {
  if (value < std::pow(10, digits - 1) - 0.05) return fmt::format("{:#.{}g}", value, digits);
  std::string text = fmt::format("{:.0f}", value);
  for (size_t comma = text.size(); comma > 3; comma -= 3) text.insert(comma - 3, ",");
  return text;
}

ScaledUnit ScaledUnit::of(const std::string& unit, double largest) {
  if (!(largest > 0)) return {unit};
  if (unit.starts_with('G') && (unit.ends_with("/s") || unit.ends_with("/J"))) {
    if (largest >= 999.5) return {"T" + unit.substr(1), 1e3};
    return largest < 1 ? ScaledUnit{"M" + unit.substr(1), 1e-3} : ScaledUnit{unit};
  }
  // A latency is printed as 1,200 ns.
  constexpr std::array<std::string_view, 4> times{"ns", "us", "ms", "s"};
  const auto* time = std::ranges::find(times, unit);
  if (time == times.end()) return {unit};
  double size = 1;
  for (; largest >= 1e4 * size && time + 1 != times.end(); ++time) size *= 1e3;
  for (; largest < size && time != times.begin(); --time) size /= 1e3;
  return {std::string(*time), size};
}

}  // namespace clgauge
