// Ends the forward transform of packed real rows after Bluestein's algorithm, whose last step does not have a
// point and its mirror image in one work-group. A work-item makes two bins.
//
// REAL           float or double
// N              complex points in a row, which is half its reals
// FIRST_TWIDDLE  where exp(-pi i k / N) begins in `twiddles`
// GROUP          work-items in a group

#include "fft/complex.h"
#include "fft/unpack.h"

__kernel GROUP_SIZE(GROUP, 1) void unpack(__global Complex* restrict to,
                                          const __global Complex* restrict from,
                                          const __global Complex* restrict twiddles,
                                          const __global Complex* chirps, uint item_count) {
  const uint item = get_global_id(0);
  if (item >= item_count) return;
  const size_t row = item / (N / 2 + 1);
  const uint k = item % (N / 2 + 1);
  const __global Complex* points = from + row * N;
  store_bins(to + row * (N + 1), k, N, 2 * k < N, points[k], points[k == 0 ? 0 : N - k],
             twiddles[FIRST_TWIDDLE + k]);
}
