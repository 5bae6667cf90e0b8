// C = A times B transposed: a multistage, software-pipelined GEMM, for any family of panel.h. A work-group
// computes one work tile of schedule.h. It multiplies one k-tile, which is a tile of A and one of B, while
// the next are copied into the other pipeline stages. One barrier for each k-tile is enough.
//
// TILE_K   the depth of a k-tile, in elements. The rows of A and B are padded with zeros to whole ones
// STAGES   the k-tiles in local memory; 2 unless the copies are asynchronous
// COPY     1 copies through registers, and 2 asynchronously, where the device can
// SPLIT    the split-K factor
//
// DOUBLE_FRAGMENTS  is defined if there are registers for the fragments of two k-steps
// N_ALIGNMENT       the largest of 1, 2 and 4 that divides n

#include "matrix/local_memory.h"
#include "matrix/panel.h"
#include "matrix/schedule.h"

// The depth of a k-tile in global memory. Its elements are WIDENING times as large in local memory.
#define K_TILE_VECTORS (K_VECTORS / WIDENING)
#define MOST_COPIES ITEM_COPIES(TILE_M > TILE_N ? TILE_M : TILE_N, K_TILE_VECTORS)

#include "matrix/copy.h"

#define VECTORS_OF_A TILE_VECTORS(TILE_M, K_VECTORS)
#define STAGE_VECTORS TILE_VECTORS(TILE_M + TILE_N, K_VECTORS)
#define COPIES_OF_A ITEM_COPIES(TILE_M, K_TILE_VECTORS)
#define COPIES (COPIES_OF_A + ITEM_COPIES(TILE_N, K_TILE_VECTORS))

#if K_STEPS % 2 == 1
#undef DOUBLE_FRAGMENTS
#endif

// How many of an item's copies of a k-tile begin before a k-step. The largest warp tiles spread them over the
// k-steps: there are too few warps to hide a burst of copies. Smaller ones gain more from an early start.
#if defined(ASYNC_COPY) && defined(DOUBLE_FRAGMENTS) && ITEM_ACCS > 64
#define SPREADS_COPIES
INLINE int copies_before(uint step) { return step * COPIES / (K_STEPS - 1); }
#else
INLINE int copies_before(uint step) { return COPIES; }
#endif

// Begins those copies of the `i`th k-tile from `first` to before `end`, if the work tile reaches that far.
INLINE void begin_k_tile(LOCAL uint4* stage, uint4* staged, const __global uint4* a, const __global uint4* b,
                         GemmShape shape, WorkTile work, uint i, int first, int end) {
  const uint limit = work.first_k_tile + work.k_tiles;
  const uint k = min(i, limit - 1) * K_TILE_VECTORS;
  const SourceRows rows_of_a = {work.row, shape.m - 1, shape.k_tiles * K_TILE_VECTORS};
  const SourceRows rows_of_b = {work.column, shape.n - 1, shape.k_tiles * K_TILE_VECTORS};
  begin_copies(stage, staged, TILE_M, K_TILE_VECTORS, a + k, rows_of_a, i < limit, first, end);
  begin_copies(stage + VECTORS_OF_A, staged + COPIES_OF_A, TILE_N, K_TILE_VECTORS, b + k, rows_of_b,
               i < limit, first - COPIES_OF_A, end - COPIES_OF_A);
  if (first < end && end == COPIES) COMMIT_COPIES();
}

// Finishes the oldest k-tile that is under way. After its barrier the stage before it is free, too.
INLINE void end_k_tile(LOCAL uint4* stage, const uint4* staged) {
  end_copy(stage, staged, TILE_M, K_TILE_VECTORS);
  end_copy(stage + VECTORS_OF_A, staged + COPIES_OF_A, TILE_N, K_TILE_VECTORS);
  AWAIT_COPIES(STAGES - 2);
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void main_loop(ACC* acc, LOCAL uint4* stages, const __global uint4* a, const __global uint4* b,
                      GemmShape shape, WorkTile work) {
  const uint first = work.first_k_tile;
  uint4 staged[COPIES];
  FOR(i, STAGES - 1)
    begin_k_tile(stages + i * STAGE_VECTORS, staged, a, b, shape, work, first + i, 0, COPIES);
  LOCAL uint4* previous = stages + (STAGES - 1) * STAGE_VECTORS;

#ifdef DOUBLE_FRAGMENTS
  // Each k-step loads the fragments of the next before it multiplies its own, across the barrier too.
  FragmentA fragments_a[2][MMAS_M];
  FragmentB fragments_b[2][MMAS_N];
  end_k_tile(stages, staged);
  begin_k_tile(previous, staged, a, b, shape, work, first + STAGES - 1, 0, copies_before(0));
  load_fragments(fragments_a[0], fragments_b[0], stages, stages + VECTORS_OF_A, 0);
#endif
  uint offset = 0;
#pragma unroll 1
  for (uint k_tile = first; k_tile < first + work.k_tiles; ++k_tile) {
    LOCAL uint4* stage = stages + offset;
    offset = offset == (STAGES - 1) * STAGE_VECTORS ? 0 : offset + STAGE_VECTORS;
#ifdef DOUBLE_FRAGMENTS
    FOR(step, K_STEPS - 1) {
      const uint other = 1 - step % 2;
      load_fragments(fragments_a[other], fragments_b[other], stage, stage + VECTORS_OF_A, step + 1);
      mma_fragments(acc, fragments_a[step % 2], fragments_b[step % 2]);
#ifdef SPREADS_COPIES  // Even where it does nothing, this call makes NVIDIA's OpenCL slow at some tilings.
      begin_k_tile(previous, staged, a, b, shape, work, k_tile + STAGES - 1, copies_before(step),
                   copies_before(step + 1));
#endif
    }
    LOCAL uint4* next = stages + offset;
    end_k_tile(next, staged);
    load_fragments(fragments_a[0], fragments_b[0], next, next + VECTORS_OF_A, 0);
    begin_k_tile(stage, staged, a, b, shape, work, k_tile + STAGES, 0, copies_before(0));
    mma_fragments(acc, fragments_a[1], fragments_b[1]);
#else
    end_k_tile(stage, staged);
    begin_k_tile(previous, staged, a, b, shape, work, k_tile + STAGES - 1, 0, COPIES);
    FOR_STEPS(step) mma_step(acc, stage, stage + VECTORS_OF_A, step);
#endif
    previous = stage;
  }
}

// Where the rows of C allow it, a run of accumulators is one store. A sub-group then fills whole sectors of
// 32 bytes.
#if ACC_RUN > 1 && N_ALIGNMENT % ACC_RUN == 0
#define STORE_WIDTH ACC_RUN
INLINE void store_run(__global ACC* to, const ACC* acc) {
  LANES_OF(ACC, ACC_RUN) run;
  FOR(i, ACC_RUN) run.lane[i] = ACC_SCALE * acc[i];
  *(__global VECTOR(ACC, ACC_RUN)*)to = run.all;
}
#else
#define STORE_WIDTH 1
INLINE void store_run(__global ACC* to, const ACC* acc) { *to = ACC_SCALE * acc[0]; }
#endif

INLINE void epilogue(__global ACC* c, const ACC* acc, GemmShape shape, WorkTile work) {
  const uint row = work.row + tile_row(0);
  const uint column = work.column + tile_column(0);
  __global ACC* first = c + (size_t)row * shape.n + column;
  FOR(run, ITEM_ACCS / STORE_WIDTH) {
    const uint i = run * STORE_WIDTH;
    if ((int)rows_on(i) < (int)(shape.m - row) && (int)columns_on(i) < (int)(shape.n - column))
      store_run(first + rows_on(i) * shape.n + columns_on(i), acc + i);
  }
}

// `depth` is the length of a row, in vectors. The groups are numbered row by row, and a launch has the rows
// from `first_group_row` on.
__kernel GROUP_SIZE_ANY_OCCUPANCY(GROUP, 1) SUB_GROUP_SIZE KERNEL_ATTRIBUTES
    void matrix_gemm(__global ACC* restrict c, const __global uint4* restrict a,
                     const __global uint4* restrict b, uint m, uint n, uint depth, uint first_group_row) {
  LOCAL_VECTORS(stages, STAGES * STAGE_VECTORS);
  const GemmShape shape = {m, n, depth / K_TILE_VECTORS};
  const WorkTile work =
      work_tile((first_group_row + (uint)get_group_id(1)) * tiles_across(shape) + get_group_id(0), shape);
  ACC acc[ITEM_ACCS];
  FOR(i, ITEM_ACCS) acc[i] = 0;
  main_loop(acc, stages, a, b, shape, work);
  epilogue(results_of(c, work, shape), acc, shape, work);
}
