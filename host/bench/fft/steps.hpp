#pragma once

#include <vector>

#include "bench/fft/problem.hpp"
#include "core/run.hpp"

namespace clgauge {

/// One kernel of the portable FFT. It takes `to`, `from`, the roots of unity, and `count`.
struct FftStep {
  const Kernel* kernel;
  Grid grid;
  uint32_t count;
};

/// Declares the kernels that do a transform, in order. None of them works in place.
std::vector<FftStep> declare_steps(Run& run, const FftProblem& fft);

}  // namespace clgauge
