// The peak of the matrix units. Every work-group accumulates the product of the same tiles of A and B, again
// and again, from fragments in registers, and writes its own copy of the result.

#include "matrix/intrinsic.h"
#include "matrix/panel.h"

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void matrix_peak(__global ACC* restrict tiles, const __global uint4* restrict a,
                     const __global uint4* restrict b, uint iterations) {
  __local uint4 tile_a[TILE_VECTORS(TILE_M, K_VECTORS)];
  __local uint4 tile_b[TILE_VECTORS(TILE_N, K_VECTORS)];
  for (uint i = get_local_id(0); i < TILE_M * K_VECTORS; i += GROUP)
    tile_a[vector_index(K_VECTORS, i / K_VECTORS, i % K_VECTORS)] = a[i];
  for (uint i = get_local_id(0); i < TILE_N * K_VECTORS; i += GROUP)
    tile_b[vector_index(K_VECTORS, i / K_VECTORS, i % K_VECTORS)] = b[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  FragmentA fragments_a[K_STEPS][MMAS_M];
  FragmentB fragments_b[K_STEPS][MMAS_N];
  FOR(step, K_STEPS) load_fragments(fragments_a[step], fragments_b[step], tile_a, tile_b, step);
  ACC acc[ITEM_ACCS];
  FOR(i, ITEM_ACCS) acc[i] = 0;

  for (uint iteration = 0; iteration < iterations; ++iteration) {
    FOR(step, K_STEPS) mma_fragments(acc, fragments_a[step], fragments_b[step]);
  }
  __global ACC* tile = tiles + get_group_id(0) * TILE_M * TILE_N;
  FOR(i, ITEM_ACCS) tile[tile_row(i) * TILE_N + tile_column(i)] = ACC_SCALE * acc[i];
}
