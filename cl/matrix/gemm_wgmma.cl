// The consumers of gemm_tma.h with wgmma. TILE_N is one of the widths that wgmma.h has.

#include "matrix/gemm_tma.h"
#include "matrix/wgmma.h"

#define ITEM_ACCS (TILE_N / 2)
#define wgmma_ss PASTE(wgmma_ss_n, TILE_N)

// One wgmma group stays in flight, so a pipeline stage is released only after the next has been issued.
INLINE void main_loop(ACC* acc, Pipeline pipeline, uint first_iteration, uint k_tiles, uint first_row) {
  for (uint k_tile = 0; k_tile < k_tiles; ++k_tile) {
    const uint stage = consumer_wait(pipeline, first_iteration + k_tile);
    const ulong a = matrix_descriptor(stage + first_row * ROW_BYTES, 0);
    const ulong b = matrix_descriptor(stage + BYTES_OF_A, 0);
    wgmma_fence();
    FOR(step, ROW_BYTES / K_STEP_BYTES) {
      wgmma_ss(acc, descriptor_plus(a, step * K_STEP_BYTES), descriptor_plus(b, step * K_STEP_BYTES),
               step > 0 || k_tile > 0);
    }
    wgmma_commit();
    wgmma_wait_all_but_last();
    if (k_tile > 0) consumer_release(pipeline, first_iteration + k_tile - 1);
  }
  wgmma_wait_all();
  FENCE_REGISTERS(acc, ITEM_ACCS);
  consumer_release(pipeline, first_iteration + k_tiles - 1);
}

// Neighbouring lanes have neighbouring pairs of accumulators, at `left` and again 8 columns on, at `right`.
// They swap one pair each, so that the even lane has four of the left and the odd one four of the right.
INLINE VECTOR(ACC, 4) shuffle_to_vector(const ACC* left, const ACC* right, bool is_odd) {
  ACC pair[2];
  FOR(i, 2) {
    pair[i] = is_odd ? left[i] : right[i];
    asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : IN_OUT(pair[i]));
  }
  VECTOR(ACC, 4) four;
  four.x = is_odd ? pair[0] : left[0];
  four.y = is_odd ? pair[1] : left[1];
  four.z = is_odd ? right[0] : pair[0];
  four.w = is_odd ? right[1] : pair[1];
  return four;
}

// The matrix units are idle meanwhile, so whole tiles take the widest stores.
INLINE void epilogue(__global ACC* c, const ACC* acc, WorkTile work, uint m, uint n) {
  const uint first_row = work.row + (uint)get_local_id(0) / 128 * 64;
  __global ACC* first = c + (size_t)(first_row + acc_row(0)) * n + work.column + acc_column(0);
  if (n % 4 == 0 && work.row + TILE_M <= m && work.column + TILE_N <= n) {
    const bool is_odd = get_local_id(0) % 2 == 1;
    if (is_odd) first += 8 - 2;
    FOR(i, ITEM_ACCS / 4) {
      const ACC* left = acc + i / 2 * 8 + i % 2 * 2;
      *(__global VECTOR(ACC, 4)*)(first + i % 2 * 8 * n + i / 2 * 16) =
          shuffle_to_vector(left, left + 4, is_odd);
    }
  } else {
    FOR(i, ITEM_ACCS) {
      if (first_row + acc_row(i) < m && work.column + acc_column(i) < n)
        (first + acc_own_row(i) * 8 * n)[i / 4 * 8 + i % 2] = acc[i];
    }
  }
}

INLINE void run_consumer(__global ACC* c, GemmShape shape, Pipeline pipeline, uint warpgroup) {
  ACC acc[ITEM_ACCS];
  FOR(i, ITEM_ACCS) acc[i] = 0;
  uint iteration = 0;
  FOR_OWN_TILES(number, shape) {
    const uint k_tiles = work_tile(number, shape).k_tiles;
    main_loop(acc, pipeline, iteration, k_tiles, 64 * warpgroup);
    iteration += k_tiles;
    const WorkTile work = work_tile(number, shape);
    epilogue(results_of(c, work, shape), acc, work, shape.m, shape.n);
  }
}
