#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The random words of a run are those of Philox4x32-10 with the seed as its key, for the counters 0, 1, 2...
// A sample in d dimensions takes the next d words. Samples are summed in slices, whose length is a multiple
// of 4.

void ref_philox(uint32_t words[4], uint64_t counter, uint64_t seed);

typedef struct {
  uint64_t seed;
  uint64_t samples;
  uint32_t slice_samples;
} RefSampling;

/// For `count` slices from `first` on, the points with x^2 + y^2 < 2^64. `hits` begins with slice 0.
void ref_circle_hits(uint32_t* hits, size_t first, size_t count, RefSampling sampling);

/// Genz's test integrands on the unit cube, with the same a and u in every dimension.
typedef enum {
  ref_oscillatory,   ///< cos(2 pi u + a sum x)
  ref_product_peak,  ///< product 1 / (a^-2 + (x - u)^2)
  ref_corner_peak,   ///< (1 + a sum x)^-(dims + 1)
  ref_gaussian,      ///< exp(-a^2 sum (x - u)^2)
  ref_continuous,    ///< exp(-a sum |x - u|)
  ref_discontinuous  ///< exp(a sum x), or 0 where one of the first two x exceeds u
} RefFamily;

enum { ref_most_dims = 16 };
typedef struct {
  RefFamily family;
  uint32_t dims;
  float a;
  float u;
} RefIntegrand;

/// The sums of the integrand, in double precision. A word w is the coordinate (floor(w / 2^9) + 1/2) / 2^23.
void ref_integrand_sums(float* sums, size_t first, size_t count, RefSampling sampling,
                        RefIntegrand integrand);

#ifdef __cplusplus
}
#endif
