// The consumers of gemm_tma.h in fp64, for which Hopper has only mma.sync (DMMA). Each warpgroup takes 64
// rows of a tile that is 128 wide, and each of its warps a warp tile of 32 x 64.

#define WARP_STAGING 1
#include "matrix/gemm_tma.h"
#include "matrix/mma_sync.h"

#define MMAS_M 2
#define MMAS_N 8
#define K_STEPS 4

// A lane's element of the 8 rows that begin at `rows`. The order along k is free, and this one has no bank
// conflicts.
INLINE double load_fragment(uint rows, uint lane, uint step) {
  const uint row = lane / 4;
  const uint vector = (lane & 2) * 2 + step;
  double element;
  asm volatile("ld.shared.f64 %0, [%1];"
               : "=d"(element)
               : "r"(rows + row * ROW_BYTES + (vector ^ row) * 16 + lane % 2 * 8)
               : "memory");
  return element;
}

INLINE void mma_k_tile(ACC* acc, uint rows_of_a, uint rows_of_b, uint lane) {
  FOR(step, K_STEPS) {
    FragmentB b[MMAS_N];
    FOR(j, MMAS_N) b[j] = load_fragment(rows_of_b + 8 * j * ROW_BYTES, lane, step);
    FOR(i, MMAS_M) {
      FragmentA a;
      a.x = load_fragment(rows_of_a + 16 * i * ROW_BYTES, lane, step);
      a.y = load_fragment(rows_of_a + (16 * i + 8) * ROW_BYTES, lane, step);
      FOR(j, MMAS_N) mma(&acc[4 * (i * MMAS_N + j)], a, b[j]);
    }
  }
}

INLINE void run_consumer(__global ACC* c, GemmShape shape, Pipeline pipeline, uint warpgroup,
                         LOCAL ACC* staging) {
  const uint lane = get_local_id(0) % 32;
  const uint warp = (uint)get_local_id(0) / 32 % 4;
  const uint first_row = 64 * warpgroup + warp / 2 * 16 * MMAS_M;
  const uint first_column = warp % 2 * 8 * MMAS_N;
  uint iteration = 0;
  FOR_OWN_TILES(number, shape) {
    const uint k_tiles = work_tile(number, shape).k_tiles;
    ACC acc[4 * MMAS_M * MMAS_N];
    FOR(i, 4 * MMAS_M * MMAS_N) acc[i] = 0;
#pragma unroll 1
    for (uint k_tile = 0; k_tile < k_tiles; ++k_tile, ++iteration) {
      const uint stage = consumer_wait(pipeline, iteration);
      mma_k_tile(acc, stage + first_row * ROW_BYTES, stage + BYTES_OF_A + first_column * ROW_BYTES, lane);
      fence_async_proxy();
      consumer_release(pipeline, iteration);
    }
    // Epilogue.
    const WorkTile work = work_tile(number, shape);
    __global ACC* results = results_of(c, work, shape);
    FOR(i, 4 * MMAS_M * MMAS_N) {
      const uint row = work.row + first_row + i / 4 / MMAS_N * 16 + acc_row(lane, i % 4);
      const uint column = work.column + first_column + i / 4 % MMAS_N * 8 + acc_column(lane, i % 4);
      if (row < shape.m && column < shape.n) results[(size_t)row * shape.n + column] = acc[i];
    }
  }
}
