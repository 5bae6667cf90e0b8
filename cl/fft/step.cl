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
// CHIRP_N             the true length if N is padded, or else 0; see bluestein.h
// DIT, DIF            1 to go forwards through the stages, and 1 to go backwards after that; see bluestein.h
// HALF_PLANE          half of a plane's rows if this step also does its columns' first stage, or else 0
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
// FIRST_CHIRP         where its chirp begins in `all_chirps`
// VOLATILE_LOCAL      1 on CPU runtimes, to make local memory volatile. Without that, PoCL 7.1 gives wrong
//                     values when a word is read, and overwritten after a barrier. GPUs would pay for it
//
// The host plans the fewest steps that fit in a work-group, and derives those macros from these parameters:
//
// POINTS              the largest radix, from 2 to 16. A prime factor up to 13 is still one radix,
//                     and in fp32 so is one below twice this
// MOST_POINTS         the points that a work-item may hold, in whole butterflies; at most 32
// GROUP               a work-group takes as many rows or columns as this many items can hold
// LARGEST_GROUP       a group grows up to this size, or the device's limit, to save a step
// NEIGHBOURS          the columns that a group holds side by side, so that its accesses coalesce
// FEWEST_NEIGHBOURS   this many will do if that saves a step
// COLUMN_RADIX        2 to do the columns' first stage with the rows if that saves a step; 1 never to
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

INLINE Complex point_of(const __global Complex* from, size_t row, size_t k, uint column) {
  return from[(row * POINTS_READ + k) * POINT_STRIDE + column];
}

// A first stage of radix 2 has no twiddle factors, so rows 2r and 2r + 1 become the sum and the difference of
// two rows that are half a plane apart. Each of those is read twice, the second time from a cache.
INLINE Complex point_after_column_stage(const __global Complex* from, uint row, size_t k) {
  const REAL sign = row % 2 == 0 ? 1 : -1;
  return mad(point_of(from, row / 2 + HALF_PLANE, k, 0), SPLAT(Complex, sign), point_of(from, row / 2, k, 0));
}

INLINE void load(Points v, const __global Complex* from, const __global Complex* twiddles,
                 const __global Complex* chirp, uint sub_fft_count) {
  const uint stage = DIT ? 0 : STAGES - 1;
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    const uint sub_fft = sub_fft_of(stage, i), butterfly = butterfly_of(stage, i);
    const size_t first = DIT ? first_input(sub_fft, butterfly) : first_output(sub_fft, butterfly);
    FOR(m, RADIX_0) v[i][m] = complex_of(0, 0);
    if (!exists(sub_fft, sub_fft_count)) continue;
    FOR(m, RADIX_0) {
      const size_t k = first + m * (DIT ? INPUT_STRIDE : OUTPUT_STRIDE);
      if (m >= radix_of(stage)) continue;
      if (PADS && k >= CHIRP_N) continue;
      v[i][m] = READS_REAL_ROWS  ? point_of_real_row(from, row_of(sub_fft), k, twiddles)
                : HALF_PLANE > 0 ? point_after_column_stage(from, row_of(sub_fft), k)
                                 : point_of(from, row_of(sub_fft), k, column_of(sub_fft));
      if (PADS) v[i][m] = times(v[i][m], INVERSE ? conjugate(chirp[k]) : chirp[k]);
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

INLINE void butterflies(Points v, uint stage, bool backwards, const __global Complex* twiddles) {
  const uint stride = STOCKHAM_STRIDE * stride_in_step(stage);
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    const uint k = butterfly_of(stage, i) % stride_in_step(stage) * STOCKHAM_STRIDE +
                   residue_of(sub_fft_of(stage, i)) % STOCKHAM_STRIDE;
    if (stride > 1 && !backwards) apply_twiddles(v[i], radix_of(stage), twiddles, stride, k);
    if (stage == 0) PASTE(dft_of_, RADIX_0)(v[i]);
    if (stage == 1) PASTE(dft_of_, RADIX_1)(v[i]);
    if (stage == 2) PASTE(dft_of_, RADIX_2)(v[i]);
    if (stage == 3) PASTE(dft_of_, RADIX_3)(v[i]);
    if (stage == 4) PASTE(dft_of_, RADIX_4)(v[i]);
    if (stride > 1 && backwards) apply_twiddles(v[i], radix_of(stage), twiddles, stride, k);
  }
}

INLINE void move_part(Complex* z, LOCAL Word* word, bool imaginary, bool writes) {
  if (writes) {
    *word = imaginary ? z->y : z->x;
  } else {
    *z = imaginary ? complex_of(z->x, *word) : complex_of(*word, z->y);
  }
}

// These write or read the local memory that lies between a stage and the next.
INLINE void move_outputs(Points v, uint stage, bool imaginary, bool writes, LOCAL Word* scratch) {
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(stage, i)) continue;
    FOR(m, RADIX_0) {
      if (m >= radix_of(stage)) continue;
      move_part(&v[i][m], scratch + local_index_of_output(stage, butterfly_id(i), m), imaginary, writes);
    }
  }
}
INLINE void move_next_inputs(Points v, uint stage, bool imaginary, bool writes, LOCAL Word* scratch) {
  const uint next = stage + 1;
  FOR(i, ITEM_BUTTERFLIES) {
    if (!has_butterfly(next, i)) continue;
    const uint first = local_index_of_point(stage, sub_fft_of(next, i), butterfly_of(next, i));
    const uint local_stride = local_index_of_point(stage, 0, sub_fft_butterflies(next));
    FOR(m, RADIX_0)
      if (m < radix_of(next)) move_part(&v[i][m], scratch + (first + m * local_stride), imaginary, writes);
  }
}

// Replaces the real or the imaginary parts of a stage's outputs with those of the next stage's inputs. One
// part at a time needs half the local memory.
INLINE void exchange(Points v, uint stage, bool imaginary, LOCAL Word* scratch) {
  if (stage > 0 || imaginary) barrier(CLK_LOCAL_MEM_FENCE);
  move_outputs(v, stage, imaginary, true, scratch);
  if (stage == 0 && !imaginary) {
    // A step that works in place stores points that other items have loaded.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  move_next_inputs(v, stage, imaginary, false, scratch);
}

// The reverse. At first an item overwrites only words that it has itself read last.
INLINE void exchange_back(Points v, uint stage, bool imaginary, LOCAL Word* scratch) {
  if (stage + 2 < STAGES || imaginary) barrier(CLK_LOCAL_MEM_FENCE);
  move_next_inputs(v, stage, imaginary, true, scratch);
  barrier(CLK_LOCAL_MEM_FENCE);
  move_outputs(v, stage, imaginary, false, scratch);
}

INLINE void later_stage(Points v, uint stage, LOCAL Word* scratch, const __global Complex* twiddles) {
  exchange(v, stage - 1, false, scratch);
  exchange(v, stage - 1, true, scratch);
  butterflies(v, stage, false, twiddles);
}

INLINE void later_stage_backwards(Points v, uint stage, LOCAL Word* scratch,
                                  const __global Complex* twiddles) {
  butterflies(v, stage, true, twiddles);
  exchange_back(v, stage - 1, false, scratch);
  exchange_back(v, stage - 1, true, scratch);
}

// As loops, these would be too long for compilers to unroll.
INLINE void decimate_in_time(Points v, LOCAL Word* scratch, const __global Complex* twiddles) {
  butterflies(v, 0, false, twiddles);
  if (STAGES > 1) later_stage(v, 1, scratch, twiddles);
  if (STAGES > 2) later_stage(v, 2, scratch, twiddles);
  if (STAGES > 3) later_stage(v, 3, scratch, twiddles);
  if (STAGES > 4) later_stage(v, 4, scratch, twiddles);
}
INLINE void decimate_in_frequency(Points v, LOCAL Word* scratch, const __global Complex* twiddles) {
  if (STAGES > 4) later_stage_backwards(v, 4, scratch, twiddles);
  if (STAGES > 3) later_stage_backwards(v, 3, scratch, twiddles);
  if (STAGES > 2) later_stage_backwards(v, 2, scratch, twiddles);
  if (STAGES > 1) later_stage_backwards(v, 1, scratch, twiddles);
  butterflies(v, 0, true, twiddles);
}

INLINE void store(__global Complex* to, Points v, const __global Complex* chirp, uint sub_fft_count) {
  const uint stage = DIF ? 0 : STAGES - 1;
  FOR(i, ITEM_BUTTERFLIES) {
    const uint sub_fft = sub_fft_of(stage, i), butterfly = butterfly_of(stage, i);
    if (!has_butterfly(stage, i) || !exists(sub_fft, sub_fft_count)) continue;
    const size_t first = DIF ? first_input(sub_fft, butterfly) : first_output(sub_fft, butterfly);
    FOR(m, RADIX_0) {
      const size_t k = first + m * (DIF ? INPUT_STRIDE : OUTPUT_STRIDE);
      if (m >= radix_of(stage)) continue;
      if (TRUNCATES && k >= CHIRP_N) continue;
      const Complex output = TRUNCATES ? times(conjugate(v[i][m]), chirp[k]) : v[i][m];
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
                                                           const __global Complex* restrict all_chirps,
                                                           uint sub_fft_count) {
  __local Word scratch[LOCAL_WORDS];
  const __global Complex* twiddles = all_twiddles + FIRST_TWIDDLE;
  const __global Complex* chirp = all_chirps + FIRST_CHIRP;
  Points v;
  load(v, from, twiddles, chirp, sub_fft_count);
  if (DIT) decimate_in_time(v, scratch, twiddles);
  if (DIT && DIF) {
    apply_filter(v, chirp);
    // These add 0. A compiler that knew so would keep the first FFT's factors for the second, and spill.
    twiddles += sub_fft_count == 0;
    chirp += sub_fft_count == 0;
  }
  if (DIF) decimate_in_frequency(v, scratch, twiddles);
  if (WRITES_REAL_ROWS && PACKED) {
    unpack_and_store(to, v, scratch, twiddles, sub_fft_count);
  } else {
    store(to, v, chirp, sub_fft_count);
  }
}
