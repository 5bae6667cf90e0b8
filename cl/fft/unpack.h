// The last stage of the forward transform of a packed row, which real_rows.h describes.

#include "shared/literal.h"

// Makes bins k and n - k from those points of the complex transform, where k is at most n / 2. `twiddle` is
// exp(-pi i k / n).
INLINE void store_bins(__global Complex* bins, size_t k, uint n, bool is_below_middle, Complex point,
                       Complex mirror_point, Complex twiddle) {
  const Complex mirror = conjugate(mirror_point);
  // The spectra of the row's elements at even and at odd places, the second one already twiddled.
  const Complex even = (point + mirror) * LITERAL(0.5);
  const Complex odd = times_minus_i(times(point - mirror, twiddle)) * LITERAL(0.5);
  bins[k] = even + odd;
  if (is_below_middle) bins[n - k] = conjugate(even - odd);
}
