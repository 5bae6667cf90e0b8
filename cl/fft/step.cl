// One step of a mixed-radix Stockham autosort FFT, with decimation in time. A step is one launch, which reads
// and writes global memory once. A row that fits in a work-group takes one step. Longer rows and long columns
// take several.
//
// A step splits each transform into sub-FFTs of SUB_N points, and a work-group computes SUB_FFTS of them in
// up to five Stockham stages. In a stage each work-item applies the twiddle factors to its butterflies and
// computes them, in registers. Between two stages the items exchange points through local memory.
//
// A stage's stride is the product of the radices of all earlier stages. It is the length of the transforms
// that are complete so far, and the distance between a butterfly's outputs.
//
// REAL                float or double
// INVERSE             1 for the inverse, which is the forward transform between two conjugations
// N                   complex points in the whole transform
// POINT_STRIDE        distance between a transform's points: 1 for rows, and the row's length for columns
// REALS               length of a row if it is real, or else 0; see real_rows.h
// CHIRP_N, PADDED_FFT the true length, and which of the two FFTs this is, or else 0; see bluestein.h
// STOCKHAM_STRIDE     stride of this step's first stage: the product of the earlier steps' SUB_N
// SUB_N               points in a sub-FFT
// SUB_FFTS            sub-FFTs in a group
// GROUP               work-items in a group
// STAGES              Stockham stages in this step
// RADIX_0 to 4        their radices, largest first, and then ones
// ITEM_BUTTERFLIES    the most butterflies that an item computes in a stage
// INTERLEAVED_STAGES  in this many stages neighbouring items take neighbouring sub-FFTs, and in the rest
//                     neighbouring butterflies of one; chosen so that loads and stores coalesce
// PAIRED              1 if each sub-FFT must be in one group with its mirror image
// PITCH_0 to 3        words in a row of local memory after each stage; padded for few bank conflicts
// LOCAL_WORDS         words of local memory
// FIRST_TWIDDLE       where the transform's twiddle factors begin in `all_twiddles`
// VOLATILE_LOCAL      1 on CPU runtimes, to make local memory volatile. Without that, PoCL 7.1 gives wrong
//                     values when a word is read, and overwritten after a barrier. GPUs would pay for it
//
// The host plans the fewest steps that fit in a work-group, and derives those macros from these parameters:
//
// POINTS              the largest radix, from 2 to 16; a larger prime factor is still one radix
// MOST_POINTS         the points that a work-item may hold, in whole butterflies; at most 32
// GROUP               a work-group takes as many rows or columns as this many items can hold
// LARGEST_GROUP       a group grows up to this size, or the device's limit, to save a step
// NEIGHBOURS          the columns that a group holds side by side, so that its accesses coalesce
// FEWEST_NEIGHBOURS   this many will do if that saves a step
// BANKS               the banks of local memory that its padding is chosen for; 1 turns the padding off

#include "fft/complex.h"
#include "fft/dft.h"
#include "fft/indices.h"
#include "shared/sub_group.h"

#if VOLATILE_LOCAL
typedef volatile REAL Word;
#else
typedef REAL Word;
#endif

// A work-item's points: v[i][m] is point m of its i-th butterfly. Entries that no stage uses take no
// register.
typedef Complex Points[ITEM_BUTTERFLIES][RADIX_0];

#include "fft/bluestein.h"
#include "fft/real_rows.h"

INLINE void load(Points v, const __global Complex* from, const __global Complex* twiddles,
                 uint sub_fft_count) {
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(0, i)) continue;
    const uint sub_fft = sub_fft_of(0, i);
    const size_t first = first_input(sub_fft, butterfly_of(0, i));
    FOR(m, RADIX_0) v[i][m] = complex_of(0, 0);
    if (!exists(sub_fft, sub_fft_count)) continue;
    FOR(m, RADIX_0) {
      const size_t k = first + m * INPUT_STRIDE;
      if (PADS && k >= CHIRP_N) continue;
      v[i][m] = READS_REAL_ROWS
                    ? point_of_real_row(from, row_of(sub_fft), k, twiddles)
                    : from[((size_t)row_of(sub_fft) * POINTS_READ + k) * POINT_STRIDE + column_of(sub_fft)];
      if (PADS) v[i][m] = times(v[i][m], INVERSE ? conjugate(chirp(twiddles, k)) : chirp(twiddles, k));
    }
  }
  if (INVERSE)
    FOR(i, ITEM_BUTTERFLIES)
      FOR(m, RADIX_0) v[i][m] = conjugate(v[i][m]);
}

// Multiplies point m of a butterfly by its twiddle factor, exp(-2 pi i m k / (stride * radix)). Only those
// whose m is a power of two are loaded, from twiddles[m * stride + k], and the others are products of those.
INLINE void apply_twiddles(Complex* v, uint radix, const __global Complex* twiddles, uint stride, uint k) {
  Complex powers[RADIX_0];
  FOR(m, RADIX_0) {
    if (m == 0 || m >= radix) continue;
    const uint lowest_bit = m & -m;
    powers[m] =
        m == lowest_bit ? (twiddles + k)[m * stride] : times(powers[m - lowest_bit], powers[lowest_bit]);
    v[m] = times(v[m], powers[m]);
  }
}

INLINE void butterflies(Points v, uint stage, const __global Complex* twiddles) {
  const uint stride = STOCKHAM_STRIDE * stride_in_step(stage);
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    const uint k = butterfly_of(stage, i) % stride_in_step(stage) * STOCKHAM_STRIDE +
                   residue_of(sub_fft_of(stage, i)) % STOCKHAM_STRIDE;
    if (stride > 1) apply_twiddles(v[i], radix_of(stage), twiddles, stride, k);
    if (stage == 0) PASTE(dft_of_, RADIX_0)(v[i]);
    if (stage == 1) PASTE(dft_of_, RADIX_1)(v[i]);
    if (stage == 2) PASTE(dft_of_, RADIX_2)(v[i]);
    if (stage == 3) PASTE(dft_of_, RADIX_3)(v[i]);
    if (stage == 4) PASTE(dft_of_, RADIX_4)(v[i]);
  }
}

// Replaces the real or the imaginary parts of a stage's outputs with those of the next stage's inputs. One
// part at a time needs half the local memory.
INLINE void exchange(Points v, uint stage, bool imaginary, LOCAL Word* scratch) {
  const uint next = stage + 1;
  if (stage > 0 || imaginary) barrier(CLK_LOCAL_MEM_FENCE);
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    FOR(m, RADIX_0) {
      if (m >= radix_of(stage)) continue;
      scratch[local_index_of_output(stage, butterfly_id(i), m)] = imaginary ? v[i][m].y : v[i][m].x;
    }
  }
  if (stage == 0 && !imaginary) {
    // A step that works in place stores points that other items have loaded.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(next, i)) continue;
    const uint first = local_index_of_point(stage, sub_fft_of(next, i), butterfly_of(next, i));
    const uint local_stride = local_index_of_point(stage, 0, sub_fft_butterflies(next));
    FOR(m, RADIX_0) {
      if (m >= radix_of(next)) continue;
      const REAL component = scratch[first + m * local_stride];
      v[i][m] = imaginary ? complex_of(v[i][m].x, component) : complex_of(component, v[i][m].y);
    }
  }
}

INLINE void later_stage(Points v, uint stage, LOCAL Word* scratch, const __global Complex* twiddles) {
  exchange(v, stage - 1, false, scratch);
  exchange(v, stage - 1, true, scratch);
  butterflies(v, stage, twiddles);
}

INLINE void store(__global Complex* to, Points v, const __global Complex* twiddles, uint sub_fft_count) {
  const uint stage = STAGES - 1;
  FOR(i, ITEM_BUTTERFLIES) {
    const uint sub_fft = sub_fft_of(stage, i);
    if (!has_butterfly(stage, i) || !exists(sub_fft, sub_fft_count)) continue;
    const size_t first = first_output(sub_fft, butterfly_of(stage, i));
    FOR(m, RADIX_0) {
      if (m >= radix_of(stage)) continue;
      const size_t k = first + m * OUTPUT_STRIDE;
      if (TRUNCATES && k >= CHIRP_N) continue;
      const Complex output = convolved(v[i][m], twiddles, k);
      const Complex z = INVERSE ? conjugate(output) : output;
      if (WRITES_REAL_ROWS) {
        store_in_odd_row(to, row_of(sub_fft), k, z);
      } else {
        to[((size_t)row_of(sub_fft) * POINTS_WRITTEN + k) * POINT_STRIDE + column_of(sub_fft)] = z;
      }
    }
  }
}

// In a transform's last step a group writes just the points that it read, so there `to` may be `from`.
__kernel SUB_GROUP_SIZE GROUP_SIZE(GROUP, 1) void fft_step(__global Complex* to, const __global Complex* from,
                                                           const __global Complex* restrict all_twiddles,
                                                           uint sub_fft_count) {
  __local Word scratch[LOCAL_WORDS];
  const __global Complex* twiddles = all_twiddles + FIRST_TWIDDLE;
  Points v;
  load(v, from, twiddles, sub_fft_count);
  butterflies(v, 0, twiddles);
  // As a loop, this would be too long for compilers to unroll.
  if (STAGES > 1) later_stage(v, 1, scratch, twiddles);
  if (STAGES > 2) later_stage(v, 2, scratch, twiddles);
  if (STAGES > 3) later_stage(v, 3, scratch, twiddles);
  if (STAGES > 4) later_stage(v, 4, scratch, twiddles);
  if (WRITES_REAL_ROWS && PACKED) {
    unpack_and_store(to, v, scratch, twiddles, sub_fft_count);
  } else {
    store(to, v, twiddles, sub_fft_count);
  }
}
