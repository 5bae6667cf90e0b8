#include "report/document/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/value.hpp"
#include "report/scaled_unit.hpp"
#include "report/text_table.hpp"

namespace clgauge {
namespace {

/// Up to seven multiples of 1, 2 or 5 times a power of ten.
std::vector<double> linear_ticks(double least, double most) {
  const double span = std::max({most - least, 0.01 * std::abs(most), 1e-100});
  const double power = std::pow(10, std::floor(std::log10(span / 5)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) step = factor * power >= span / 5 ? factor * power : step;
  std::vector<double> ticks{std::floor(least / step) * step};
  while (ticks.size() < 2 || (ticks.back() < most && ticks.size() < 8)) ticks.push_back(ticks.back() + step);
  return ticks;
}

/// Powers of ten, with 2 and 5 between them if they are few.
std::vector<double> logarithmic_ticks(double least, double most) {
  const auto exponent = [](double value) { return std::log10(std::clamp(value, 1e-200, 1e200)); };
  const auto first = static_cast<int>(std::floor(exponent(least)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(exponent(most))));
  const int stride = 1 + (last - first) / 8;
  std::vector<double> ticks;
  for (int power = first; power < last + stride; power += stride) {
    ticks.push_back(std::pow(10, power));
    if (last - first <= 2 && power < last)
      ticks.insert(ticks.end(), {2 * std::pow(10, power), 5 * std::pow(10, power)});
  }
  while (ticks.size() > 2 && ticks[1] <= least) ticks.erase(ticks.begin());
  while (ticks.size() > 2 && ticks[ticks.size() - 2] >= most) ticks.pop_back();
  return ticks;
}

}  // namespace

Scale::Scale(const std::vector<double>& values, bool logarithmic, double first_pixel, double last_pixel)
    : logarithmic_(logarithmic), first_pixel_(first_pixel), last_pixel_(last_pixel) {
  const auto [least, most] = std::ranges::minmax(values);
  ticks_ = logarithmic ? logarithmic_ticks(least, most) : linear_ticks(least, most);
}

Scale Scale::with_ticks(std::vector<double> ticks, bool logarithmic, double first_pixel, double last_pixel) {
  Scale scale(ticks, logarithmic, first_pixel, last_pixel);
  if (ticks.size() > 1) scale.ticks_ = std::move(ticks);
  return scale;
}

double Scale::pixel(double value) const {
  const auto place = [&](double number) {
    return logarithmic_ ? std::log(std::max(number, 1e-200)) : number;
  };
  const double share =
      (place(value) - place(ticks_.front())) / (place(ticks_.back()) - place(ticks_.front()));
  return first_pixel_ + (share > 0 ? std::min(share, 1.0) : 0) * (last_pixel_ - first_pixel_);
}

std::string tick_text(double value, bool in_bytes) {
  if (in_bytes && value < 1e18) return bytes_text(static_cast<int64_t>(value));
  return value >= 1000 && value < 1e6 ? figure(value) : fmt::format("{:.3g}", value);
}

}  // namespace clgauge
