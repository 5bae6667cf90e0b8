// Bluestein's algorithm, for a length CHIRP_N with a large prime factor. The transform becomes a cyclic
// convolution with a chirp, which two FFTs of a padded length N compute. The products with the chirp are made
// while a step loads or stores.
//
// The second FFT is the transpose of the first, which is the same DFT with decimation in frequency: it goes
// backwards through the same steps and stages, with loads and stores exchanged. So it begins with the points
// that a work-item holds at the end of the first, and the two share a launch there.

#define PADS (CHIRP_N > 0 && DIT && STOCKHAM_STRIDE == 1)
#define TRUNCATES (DIF && STOCKHAM_STRIDE == 1)
// The points of a transform in the array that a step reads, and in the one that it writes.
#define POINTS_READ (PADS ? CHIRP_N : N)
#define POINTS_WRITTEN (TRUNCATES ? CHIRP_N : N)

// `chirp` has exp(-pi i k k / CHIRP_N), and after those the filter: the spectrum of their conjugates, over N.
//
// This multiplies the first FFT's outputs by the filter. The second FFT stands for an inverse, so it lies
// between two conjugations.
INLINE void apply_filter(Points v, const __global Complex* chirp) {
  const uint stage = STAGES - 1;
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    const __global Complex* filter =
        chirp + CHIRP_N + first_output(sub_fft_of(stage, i), butterfly_of(stage, i));
    FOR(m, RADIX_0)
      if (m < radix_of(stage)) v[i][m] = conjugate(times(v[i][m], filter[m * OUTPUT_STRIDE]));
  }
}
