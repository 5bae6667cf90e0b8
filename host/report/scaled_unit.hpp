#pragma once

#include <string>

namespace clgauge {

/// Significant digits, with commas between thousands: `45,412`, `3.142`.
std::string figure(double value, int digits = 4);
/// A headline figure has fewer.
constexpr int headline_digits = 3;

/// A result's unit with the prefix that people would print.
struct ScaledUnit {
  std::string name;
  double size = 1;  ///< In the result's own unit.

  /// For values up to `largest`. A unit that has no other prefixes stays as it is.
  static ScaledUnit of(const std::string& unit, double largest);

  std::string number(double value, int digits = 4) const { return figure(value / size, digits); }
  std::string text(double value, int digits = 4) const { return number(value, digits) + " " + name; }
};

/// `3.142 TB/s`.
inline std::string scaled_text(double value, const std::string& unit, int digits = 4) {
  return ScaledUnit::of(unit, value).text(value, digits);
}

}  // namespace clgauge
