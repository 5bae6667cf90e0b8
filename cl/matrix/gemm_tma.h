// C = A times B transposed, on Hopper: a persistent, warp-specialised GEMM. Each compute unit has one
// work-group, which computes one work tile of schedule.h after another. Its last warpgroup is the producer,
// which feeds tiles of A and B through a multistage TMA pipeline to the consumer warpgroups. Each of those
// has 64 rows of the tile. The file that includes this one defines `run_consumer`, and WARP_STAGING,
// the elements of local memory that a warp's epilogue needs.
//
// TILE_M, TILE_N  the tile of C
// ROWS_OF_A       the rows of A's tile that are copied: TILE_M, or fewer where A has fewer. The consumers
//                 then read on into B's tile, and drop those results
// STAGES          the k-tiles in local memory, each ROW_BYTES deep
// SPLIT           the split-K factor

#include "matrix/schedule.h"
#include "matrix/tma.h"

#define CONSUMERS (TILE_M / 64 * 128)
#define BYTES_OF_A (ROWS_OF_A * ROW_BYTES)
#define STAGE_BYTES ((ROWS_OF_A + TILE_N) * ROW_BYTES)
// Three warpgroups start with 168 registers each, which is enough for smaller tiles.
#define REALLOCATES_REGISTERS (CONSUMERS == 256 && TILE_N * sizeof(ACC) > 512)

#define FOR_OWN_TILES(number, shape) \
  for (uint number = get_group_id(0); number < work_tiles(shape); number += get_num_groups(0))

// The consumers' main loop and epilogue. Each pipeline stage has a tile of A and then one of B.
INLINE void run_consumer(__global ACC* c, GemmShape shape, Pipeline pipeline, uint warpgroup,
                         LOCAL ACC* staging);

// `depth` is the length of a row, in vectors of 16 bytes.
__kernel GROUP_SIZE_ANY_OCCUPANCY(CONSUMERS + 128, 1) void matrix_gemm(__global ACC* restrict c,
                                                                       const __global uint4* restrict a,
                                                                       const __global uint4* restrict b,
                                                                       __global uint* maps, uint m, uint n,
                                                                       uint depth) {
  __local uint memory[(STAGES * STAGE_BYTES + 1024) / 4];
  __local uint local_maps[2][MAP_WORDS] __attribute__((aligned(128)));
  __local ACC staging[CONSUMERS / 32][WARP_STAGING] __attribute__((aligned(16)));
  __local ulong barriers[2 * STAGES];
  const Pipeline pipeline = {first_tile_address(memory), shared_address(barriers), STAGES, STAGE_BYTES};
  init_pipeline(pipeline, CONSUMERS / 32);
  // A tensor map takes a microsecond or two to make, so A and B have a producer warp each.
  const bool feeds_b = get_local_id(0) >= CONSUMERS + 32;
  __global uint* map = maps + (get_group_id(0) * 2 + feeds_b) * MAP_WORDS;
  if (get_local_id(0) >= CONSUMERS && get_local_id(0) < CONSUMERS + 64) {
    make_tensor_map(map, local_maps[feeds_b], feeds_b ? b : a, feeds_b ? n : m, 16 * depth,
                    feeds_b ? TILE_N : ROWS_OF_A);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const GemmShape shape = {m, n, depth / (ROW_BYTES / 16)};
  const uint warpgroup = warpgroup_id();
  if (warpgroup == CONSUMERS / 128) {
    if (REALLOCATES_REGISTERS) give_up_registers();
    if (get_local_id(0) >= CONSUMERS + 64 || get_local_id(0) % 32 > 0) return;
    uint iteration = 0;
    FOR_OWN_TILES(number, shape) {
      const WorkTile work = work_tile(number, shape);
      for (uint k_tile = 0; k_tile < work.k_tiles; ++k_tile, ++iteration) {
        if (feeds_b) {
          wait_until_empty(pipeline, iteration);
        } else {
          producer_acquire(pipeline, iteration);
        }
        tma_load(pipeline, iteration, feeds_b ? BYTES_OF_A : 0, map, feeds_b ? work.column : work.row,
                 (work.first_k_tile + k_tile) * ROW_BYTES);
      }
    }
  } else {
    if (REALLOCATES_REGISTERS) take_registers();
    run_consumer(c, shape, pipeline, warpgroup, staging[get_local_id(0) / 32]);
  }
}
