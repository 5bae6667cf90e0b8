// A real row of length 2 * HALF is transformed as HALF complex numbers. This kernel turns their spectrum into
// the HALF + 1 bins of the row's own, or, for the inverse, back.
//
// REAL     float or double
// HALF     half the length of a real row
// GROUP    work-items in a group
// INVERSE  0 or 1

#include "fft/complex.h"

#define BINS_IN (HALF + INVERSE)
#define BINS_OUT (HALF + 1 - INVERSE)

// `roots` goes once round the unit circle in 2 * HALF entries.
__kernel GROUP_SIZE(GROUP, 1) void fft_real(__global Complex* restrict to,
                                            const __global Complex* restrict from,
                                            const __global Complex* restrict roots, uint rows) {
  const size_t at = get_global_id(0);
  const uint row = at / BINS_OUT;
  const uint k = at % BINS_OUT;
  if (row >= rows) return;
  const Complex a = from[(size_t)row * BINS_IN + k % BINS_IN];
  const Complex b = conjugate(from[(size_t)row * BINS_IN + (HALF - k) % BINS_IN]);
  const Complex odd = times_minus_i(times(a - b, INVERSE ? conjugate(roots[k]) : roots[k]));
  to[at] = INVERSE ? a + b - odd : (a + b + odd) * (REAL)0.5f;
}
