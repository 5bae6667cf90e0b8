#pragma once

// Whether a card is as fast as the one of its model that clgauge ships results for.

#include "analysis/headlines.hpp"

namespace clgauge {

struct Normality {
  /// Cards of one model differ by their cooling and their power limits.
  static constexpr double tolerance = 0.1;

  size_t figures = 0;  ///< That were compared.
  /// The names of those beyond the tolerance, with their speed as a share of the other card's.
  std::vector<std::pair<std::string, double>> outliers;
};

/// Of the headline figures that do not depend on the host. It compares none if data/cards lacks the model, if
/// the run is that card's own, or if it had other kernels or parameters.
Normality normality_of(const PhysicalDevice& device);

}  // namespace clgauge
