#pragma once

#include <span>

#include "core/run.hpp"
#include "cpu_ref/montecarlo/montecarlo.h"

namespace clgauge {

/// The seed and the slices of a case. They do not depend on the device.
RefSampling sampling_of(const Run& run);
size_t slice_count(RefSampling sampling);

/// What is known of the value of one sample.
struct Distribution {
  double mean;
  double variance;
  double reach;         ///< No value is further than this from the mean.
  double rounding = 0;  ///< The error that arithmetic may add to it.
};

/// Throws WrongResult if the sum of a slice, or of all, is too far from what the distribution promises. A
/// generator with no fault is accused less than once in 1e9 runs.
void require_plausible(std::span<const double> sums, RefSampling sampling, const Distribution& distribution);

}  // namespace clgauge
