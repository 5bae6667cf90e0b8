// Genz's six test integrands on the unit cube, numbered as in cpu_ref/montecarlo/montecarlo.h. A point's
// value is built up one coordinate at a time. The curand variant includes this file too.

enum { OSCILLATORY, PRODUCT_PEAK, CORNER_PEAK, GAUSSIAN, CONTINUOUS, DISCONTINUOUS };

INLINE float genz_start(int family) { return family == PRODUCT_PEAK ? 1.0f : 0.0f; }

INLINE float genz_fold(int family, float so_far, unsigned word, unsigned dimension, float a, float u) {
  // The middle of one of 2^23 cells, which is exact.
  const float x = (float)(word >> 8 | 1) * 0x1p-24f;
  const float off = x - u;
  if (family == PRODUCT_PEAK) return so_far * mad(off, off, 1 / (a * a));
  if (family == GAUSSIAN) return mad(off, off, so_far);
  if (family == CONTINUOUS) return so_far + fabs(off);
  // Far enough down for the exponential to be 0.
  return so_far + (family == DISCONTINUOUS && dimension < 2 && off > 0 ? -1e4f : x);
}

INLINE float genz_finish(int family, float folded, unsigned dims, float a, float u) {
  if (family == OSCILLATORY) return cos(mad(a, folded, 6.2831853f * u));
  if (family == PRODUCT_PEAK) return 1 / folded;
  if (family == CORNER_PEAK) return exp2(-(float)(dims + 1) * log2(mad(a, folded, 1.0f)));
  return exp2((family == GAUSSIAN ? -a * a : family == CONTINUOUS ? -a : a) * 1.44269504f * folded);
}
