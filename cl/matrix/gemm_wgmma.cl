// The consumers of gemm_tma.h with wgmma. TILE_N is one of the widths that wgmma.h has.
//
// N_ALIGNMENT  the largest of 1, 2 and 4 that divides n

#define STAGED_COLUMNS (TILE_N < 64 ? TILE_N : 64)
#define STAGED_PITCH (STAGED_COLUMNS + 8)
#define WARP_STAGING (8 * STAGED_PITCH)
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

typedef VECTOR(ACC, N_ALIGNMENT) Stored;

// Copies the staged rows to `to`, where C has `rows` and `columns` left.
INLINE void store_staged(__global ACC* to, const LOCAL ACC* staged, int rows, int columns, uint n) {
  const uint first = get_local_id(0) % 32 * N_ALIGNMENT;
  FOR(i, 8 * STAGED_COLUMNS / N_ALIGNMENT / 32) {
    const int row = i * 32 * N_ALIGNMENT / STAGED_COLUMNS + first / STAGED_COLUMNS;
    const int column = i * 32 * N_ALIGNMENT % STAGED_COLUMNS + first % STAGED_COLUMNS;
    const Stored values = *(const LOCAL Stored*)(staged + row * STAGED_PITCH + column);
    if (row < rows && column < columns) *(__global Stored*)(to + row * n + column) = values;
  }
}

// A warp has 16 rows, of which each lane has pairs of columns. It passes 8 at a time through local memory, so
// that every store goes to consecutive words. Where rows are not aligned, stores from the registers would
// take longer than many main loops.
INLINE void epilogue(__global ACC* c, const ACC* acc, WorkTile work, GemmShape shape, LOCAL ACC* staged) {
  const uint lane = get_local_id(0) % 32;
  FOR(own_row, OWN_ROWS) {
    FOR(part, TILE_N / STAGED_COLUMNS) {
      sync_warp();
      FOR(j, STAGED_COLUMNS / 8) {
        LANES_OF(ACC, 2) pair;
        FOR(i, 2) pair.lane[i] = acc[acc_index(own_row, part * STAGED_COLUMNS / 4 + 2 * j + i)];
        *(LOCAL VECTOR(ACC, 2)*)(staged + lane / 4 * STAGED_PITCH + 8 * j + lane % 4 * 2) = pair.all;
      }
      sync_warp();
      const uint row = work.row + (uint)get_local_id(0) / 32 * 16 + 8 * own_row;
      const uint column = work.column + part * STAGED_COLUMNS;
      store_staged(c + (size_t)row * shape.n + column, staged, shape.m - row, shape.n - column, shape.n);
    }
  }
}

INLINE void run_consumer(__global ACC* c, GemmShape shape, Pipeline pipeline, uint warpgroup,
                         LOCAL ACC* staging) {
  ACC acc[ITEM_ACCS];
  FOR(i, ITEM_ACCS) acc[i] = 0;
  uint iteration = 0;
  FOR_OWN_TILES(number, shape) {
    const uint k_tiles = work_tile(number, shape).k_tiles;
    main_loop(acc, pipeline, iteration, k_tiles, 64 * warpgroup);
    iteration += k_tiles;
    const WorkTile work = work_tile(number, shape);
    epilogue(results_of(c, work, shape), acc, work, shape, staging);
  }
}
