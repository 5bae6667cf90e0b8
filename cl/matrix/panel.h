// A times B transposed, for two tiles in local memory, with any family of matrix multiply-accumulate (MMA)
// instructions. The work-group's tile of the result is divided into warp tiles, one for each sub-group, and a
// warp tile into the shapes of the instruction.
//
// LANES neighbouring work-items execute one instruction together. It multiplies MMA_M rows of A with MMA_N
// rows of B, for one k-step of MMA_WORDS words. The family's header, which comes before this one, says how:
//
// vector_index         where a tile keeps a vector of 16 bytes, if its rows have `width` of them. The layout
//                      repeats every 8 rows, each of which has ROW_PADDING unused vectors
// load_a, load_b       give a lane its fragment of those rows, for a k-step
// mma                  adds the products to a lane's MMA_ACCS accumulators
// acc_row, acc_column  say where those accumulators belong. Runs of ACC_RUN are neighbours in a row
//
// The order of the elements within a row is free, since it is the same in A and B. Attention needs a little
// more of a family, which ai/prefill_intrinsic.cl lists.
//
// FP16, BF16, TF32, FP64, INT8, FP8  the one that is defined is the operands' type
// ACC                                the accumulators' type
// TILE_M, TILE_N                     the rows of A and of B that a work-group multiplies
// K_VECTORS                          the width of their tiles in local memory
// PART_M, PART_N                     the warp tile: the rows that one sub-group of LANES items multiplies

#include "shared/sub_group.h"

#define MMA_ACCS (MMA_M * MMA_N / LANES)
// The instructions that cover a warp tile, and the accumulators that a work-item holds for them.
#define MMAS_M (PART_M / MMA_M)
#define MMAS_N (PART_N / MMA_N)
#define ITEM_ACCS (MMAS_M * MMAS_N * MMA_ACCS)
#define GROUP (TILE_M / PART_M * (TILE_N / PART_N) * LANES)
#ifndef KERNEL_ATTRIBUTES
#define KERNEL_ATTRIBUTES
#endif
#ifndef ACC_SCALE
#define ACC_SCALE 1
#endif

#define TILE_VECTORS(rows, width) ((rows) * ((width) + ROW_PADDING))
#define K_STEPS (4 * K_VECTORS / MMA_WORDS)

// The remainder tells the compiler the range, so that it can fold constants into addresses.
INLINE uint item_id(void) { return (uint)get_local_id(0) % GROUP; }
INLINE uint lane_id(void) { return item_id() % LANES; }
INLINE uint warp_tile_row(void) { return item_id() / LANES / (TILE_N / PART_N) * PART_M; }
INLINE uint warp_tile_column(void) { return item_id() / LANES % (TILE_N / PART_N) * PART_N; }

// How far the `i`th of a work-item's ITEM_ACCS accumulators lies from its first, which is the same in every
// lane, and where it lies in the work-group's tile.
INLINE uint rows_on(uint i) { return i / MMA_ACCS / MMAS_N * MMA_M + acc_row(0, i % MMA_ACCS); }
INLINE uint columns_on(uint i) { return i / MMA_ACCS % MMAS_N * MMA_N + acc_column(0, i % MMA_ACCS); }
INLINE uint tile_row(uint i) { return warp_tile_row() + acc_row(lane_id(), 0) + rows_on(i); }
INLINE uint tile_column(uint i) { return warp_tile_column() + acc_column(lane_id(), 0) + columns_on(i); }

// The rows that a sub-group's `i`th instruction takes. As two additions, the second is a constant offset.
INLINE const LOCAL uint4* rows_of(const LOCAL uint4* tile, uint width, uint first, uint further) {
  return tile + TILE_VECTORS(first, width) + TILE_VECTORS(further, width);
}

INLINE FragmentA fragment_a(const LOCAL uint4* tile, uint i, uint step) {
  return load_a(rows_of(tile, K_VECTORS, warp_tile_row(), i * MMA_M), K_VECTORS, step, lane_id());
}
INLINE FragmentB fragment_b(const LOCAL uint4* tile, uint j, uint step) {
  return load_b(rows_of(tile, K_VECTORS, warp_tile_column(), j * MMA_N), K_VECTORS, step, lane_id());
}

// One k-step of the warp tile, with all of its fragments in registers.

INLINE void load_fragments(FragmentA* a, FragmentB* b, const LOCAL uint4* tile_a, const LOCAL uint4* tile_b,
                           uint step) {
  FOR(i, MMAS_M) a[i] = fragment_a(tile_a, i, step);
  FOR(j, MMAS_N) b[j] = fragment_b(tile_b, j, step);
}

#ifndef OWN_MMA_ROW
// Multiplies the `i`th fragment of A with all of B's. In serpentine order, each instruction shares an operand
// with the one before.
INLINE void mma_row(ACC* acc, uint i, FragmentA a, const FragmentB* b) {
  FOR(turn, MMAS_N) {
    const uint j = i % 2 == 0 ? turn : MMAS_N - 1 - turn;
    mma(acc + j * MMA_ACCS, a, b[j]);
  }
}
#endif

INLINE void mma_fragments(ACC* acc, const FragmentA* a, const FragmentB* b) {
  FOR(i, MMAS_M) mma_row(acc + i * MMAS_N * MMA_ACCS, i, a[i], b);
}

// The same with fewer registers: it holds one fragment of A at a time.
INLINE void mma_step(ACC* acc, const LOCAL uint4* tile_a, const LOCAL uint4* tile_b, uint step) {
  FragmentB b[MMAS_N];
  FOR(j, MMAS_N) b[j] = fragment_b(tile_b, j, step);
  FOR(i, MMAS_M) mma_row(acc + i * MMAS_N * MMA_ACCS, i, fragment_a(tile_a, i, step), b);
}

// Many k-steps are left as a loop, which keeps the code small, unless UNROLLS_STEPS is defined.
#if K_STEPS > 2 && !defined(UNROLLS_STEPS)
#define FOR_STEPS(step) _Pragma("unroll 1") for (uint step = 0; step < K_STEPS; ++step)
#else
#define FOR_STEPS(step) FOR(step, K_STEPS)
#endif
