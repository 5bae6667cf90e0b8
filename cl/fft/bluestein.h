// Bluestein's algorithm, for a length CHIRP_N with a large prime factor. The transform becomes a cyclic
// convolution with a chirp, which two FFTs of a padded length N compute. The products with the chirp and with
// its spectrum are made while a step loads or stores, so they need no launch of their own.

#define PADS (PADDED_FFT == 1 && STOCKHAM_STRIDE == 1)
#define FILTERS (PADDED_FFT == 1 && STOCKHAM_STRIDE * SUB_N == N)
#define TRUNCATES (PADDED_FFT == 2 && STOCKHAM_STRIDE * SUB_N == N)
// The points of a transform in the array that a step reads, and in the one that it writes.
#define POINTS_READ (PADS ? CHIRP_N : N)
#define POINTS_WRITTEN (TRUNCATES ? CHIRP_N : N)

// exp(-pi i k k / CHIRP_N). These follow the stages' twiddle factors, and are followed by the filter: the
// spectrum of their conjugates, over N.
INLINE Complex chirp(const __global Complex* twiddles, size_t k) { return twiddles[N + k]; }

// What is stored for output k of an FFT. The second one stands for an inverse, between two conjugations.
INLINE Complex convolved(Complex z, const __global Complex* twiddles, size_t k) {
  if (FILTERS) return conjugate(times(z, twiddles[N + CHIRP_N + k]));
  return TRUNCATES ? times(conjugate(z), chirp(twiddles, k)) : z;
}
