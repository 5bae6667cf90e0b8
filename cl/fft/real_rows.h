// Real-to-complex and complex-to-real transforms. A row of REALS real numbers has a spectrum of BINS complex
// ones. By Hermitian symmetry the other bins are the conjugates of their mirror images. The first and the
// last step of a transform convert as they load and store:
//
// - A row of even length is PACKED: its pairs of neighbours are transformed as N = REALS / 2 complex numbers.
//   Bins k and N - k then follow from points k and N - k of that transform, and the other way round.
// - A row of odd length is transformed as N = REALS complex numbers whose imaginary parts are zero.
//
// With Bluestein's algorithm CHIRP_N stands for N here, and unpack.cl ends a packed row's forward transform.

#include "fft/unpack.h"

#define BINS (REALS / 2 + 1)
#define PACKED (REALS > 0 && REALS % 2 == 0)
// A packed row of reals is itself a row of complex numbers, and needs no conversion.
#define READS_REAL_ROWS (REALS > 0 && DIT && STOCKHAM_STRIDE == 1 && (INVERSE || !PACKED))
#define WRITES_REAL_ROWS \
  (REALS > 0 && (CHIRP_N > 0 ? TRUNCATES && !PACKED : STOCKHAM_STRIDE * SUB_N == N && !(INVERSE && PACKED)))

// exp(-2 pi i k / REALS), for a packed row. These follow the stages' twiddle factors.
INLINE Complex packing_twiddle(const __global Complex* twiddles, size_t k) { return twiddles[N + k]; }

// Input k of the complex transform.
INLINE Complex point_of_real_row(const __global Complex* from, size_t row, size_t k,
                                 const __global Complex* twiddles) {
  if (!INVERSE) return complex_of(((const __global REAL*)from)[row * REALS + k], 0);
  const __global Complex* bins = from + row * BINS;
  if (!PACKED) {
    const Complex bin = bins[k < BINS ? k : REALS - k];
    return k < BINS ? bin : conjugate(bin);
  }
  const Complex bin = bins[k], mirror = conjugate(bins[REALS / 2 - k]);
  return bin + mirror - times_minus_i(times(bin - mirror, conjugate(packing_twiddle(twiddles, k))));
}

// z is output k of the complex transform.
INLINE void store_in_odd_row(__global Complex* to, size_t row, size_t k, Complex z) {
  if (INVERSE) ((__global REAL*)to)[row * REALS + k] = z.x;
  if (!INVERSE && k < BINS) to[row * BINS + k] = z;
}

// Where the real part of an output in the upper half of a last butterfly is handed over. The imaginary part
// is in the next row.
INLINE uint local_index_of_upper_output(uint id, uint m) {
  return 2 * (m - radix_of(STAGES - 1) / 2) * group_butterflies(STAGES - 1) + id;
}

// Output N - k of the transform, where k is output m of the item's i-th butterfly, and 0 < k <= N / 2.
INLINE Complex mirror_of(uint i, uint m, LOCAL Word* scratch) {
  const uint stage = STAGES - 1;
  const uint sub_fft = sub_fft_of(stage, i);
  const uint first = first_output(sub_fft, butterfly_of(stage, i));
  const uint mirror_sub_fft = 2 * residue_of(sub_fft) % DECIMATION == 0 ? sub_fft : sub_fft ^ 1;
  const uint mirror_butterfly = first == 0 ? 0 : (OUTPUT_STRIDE - first) / DECIMATION;
  const uint mirror_m = radix_of(stage) - m - (first == 0 ? 0 : 1);
  const uint at =
      local_index_of_upper_output(butterfly_id_for(stage, mirror_sub_fft, mirror_butterfly), mirror_m);
  return complex_of(scratch[at], scratch[at + group_butterflies(stage)]);
}

// Ends the forward transform of packed rows. The item that holds output k of the lower half gets output N - k
// through local memory, and stores both bins.
INLINE void unpack_and_store(__global Complex* to, Points v, LOCAL Word* scratch,
                             const __global Complex* twiddles, uint sub_fft_count) {
  const uint stage = STAGES - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    FOR(m, RADIX_0) {
      if (m < radix_of(stage) / 2 || m >= radix_of(stage)) continue;
      const uint at = local_index_of_upper_output(butterfly_id(i), m);
      scratch[at] = v[i][m].x;
      scratch[at + group_butterflies(stage)] = v[i][m].y;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR(i, ITEM_BUTTERFLIES) {
    const uint sub_fft = sub_fft_of(stage, i);
    if (!has_butterfly(stage, i) || !exists(sub_fft, sub_fft_count)) continue;
    __global Complex* bins = to + (size_t)row_of(sub_fft) * BINS;
    const size_t first = first_output(sub_fft, butterfly_of(stage, i));
    FOR(m, RADIX_0) {
      const size_t k = first + m * OUTPUT_STRIDE;
      const bool is_below_middle = m < radix_of(stage) / 2;
      if (m > radix_of(stage) / 2 || (!is_below_middle && 2 * k > N)) continue;
      store_bins(bins, k, N, is_below_middle || 2 * k < N, v[i][m],
                 m == 0 && k == 0 ? v[i][m] : mirror_of(i, m, scratch), packing_twiddle(twiddles, k));
    }
  }
}
