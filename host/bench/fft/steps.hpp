#pragma once

#include <vector>

#include "bench/fft/problem.hpp"
#include "core/run.hpp"

namespace clgauge {

/// One kernel of the portable FFT. It takes `to`, `from`, the twiddle factors, the chirps, and `sub_ffts`.
struct FftStep {
  const Kernel* kernel;
  Grid grid;
  uint32_t sub_ffts;  ///< For cl/fft/unpack.cl, its work-items.
  size_t numbers_written;
  bool in_place;  ///< `to` is `from`, which halves what the caches have to hold.
};

/// Part of the table of twiddle factors: exp(-2 pi i m k / n) for each k below `count`, from the entry
/// `first` on.
struct FftTwiddles {
  size_t first;
  size_t count;
  size_t m;
  size_t n;
};

/// Part of the table for Bluestein's algorithm: the `n` points of the chirp, and then the `padded` of the
/// filter.
struct FftChirp {
  size_t first;
  size_t n;
  size_t padded;
};

struct FftPlan {
  std::vector<FftStep> steps;  ///< In order. The first does not work in place.
  std::vector<FftTwiddles> twiddles;
  std::vector<FftChirp> chirps;
  size_t table_size = 0;  ///< In complex numbers.

  size_t chirps_size() const {
    return chirps.empty() ? 0 : chirps.back().first + chirps.back().n + chirps.back().padded;
  }
};

/// Declares the kernel parameters, and the kernels that do a transform.
FftPlan declare_steps(Run& run, const FftProblem& fft);

}  // namespace clgauge
