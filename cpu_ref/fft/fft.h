#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// `rows` transforms of length n, or one of n x n. None is normalised, and a forward one has the exponent's
/// minus sign. Complex numbers are pairs. A real row has n / 2 + 1 of them in its spectrum.
typedef struct {
  size_t n;
  size_t rows;
  bool two_dimensions;  ///< Then `rows` is n.
  bool real;
  bool inverse;
  bool fp64;  ///< The type of both arrays. The arithmetic is in double precision either way.
} RefFft;

/// The complex numbers in a row of the spectrum.
static inline size_t ref_fft_bins(RefFft fft) { return fft.real ? fft.n / 2 + 1 : fft.n; }

/// The tables and the working memory of a transform.
typedef struct RefFftPlan RefFftPlan;

/// For any length, and up to that many threads. Returns null if there is not enough memory.
RefFftPlan* ref_fft_plan(RefFft fft, int threads);
/// Allocates nothing.
void ref_fft_execute(RefFftPlan* plan, void* to, const void* from);
void ref_fft_free(RefFftPlan* plan);

/// Plans a transform and executes it once. Returns false if there is not enough memory.
bool ref_fft(void* to, const void* from, RefFft fft);

/// exp(-2 pi i k / n), with an error of about one rounding for any k.
void ref_unit_root(double root[2], size_t k, size_t n);

#ifdef __cplusplus
}
#endif
