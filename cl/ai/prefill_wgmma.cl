// Causal attention for a whole prompt on Hopper, after FlashAttention-3 (Shah et al., 2024). It has that
// paper's warp specialisation, and its overlap of the softmax with wgmma within a warpgroup. It does not have
// its ping-pong scheduling between warpgroups.
//
// The kernel is persistent: each compute unit has one work-group, which takes one work tile after another,
// each TILE queries of one head. Its last warpgroup is the producer, which loads Q, K and V by TMA, TILE
// tokens at a time. The two consumer warpgroups have 64 queries each. Their scores never leave the registers.

#define DENORMALS_AS_ZERO

#include "ai/attention.h"
#include "matrix/tma.h"
#include "matrix/wgmma.h"

#define CONSUMERS 256
#define TILE 128
// A tile of tokens is two swizzled tiles of sm_90a.h, each with half of the dimensions.
#define HALF_TILE_BYTES (TILE * ROW_BYTES)
#define TILE_BYTES (2 * HALF_TILE_BYTES)
#define Q_STAGES 2
#define KV_STAGES 5
#define ROW_SCORES 32

#include "ai/online_softmax.h"

// The tile scheduler. Work tiles are numbered from the last queries, which see the most keys. The groups take
// them from left to right and back, which evens out their work.
INLINE uint work_tile_of(uint round) {
  const uint groups = get_num_groups(0);
  return round * groups + (round % 2 == 0 ? (uint)get_group_id(0) : groups - 1 - (uint)get_group_id(0));
}

INLINE void load_tile(Pipeline pipeline, uint iteration, const __global uint* map, uint row) {
  producer_acquire(pipeline, iteration);
  FOR(half_tile, 2)
    tma_load(pipeline, iteration, half_tile * HALF_TILE_BYTES, map, row, half_tile * ROW_BYTES);
}

// Starts S = Q K^T.
INLINE void issue_qk(float* scores, uint queries, uint keys) {
  wgmma_fence();
  FOR(step, 8) {
    const uint offset = step / 4 * HALF_TILE_BYTES + step % 4 * K_STEP_BYTES;
    wgmma_ss_n128(scores, descriptor_plus(matrix_descriptor(queries, 0), offset),
                  descriptor_plus(matrix_descriptor(keys, 0), offset), step);
  }
  wgmma_commit();
}

// Starts O += P V.
INLINE void issue_pv(float* acc, const uint* probabilities, uint values) {
  wgmma_fence();
  FOR(step, 8)
    wgmma_rs_n128(acc, probabilities + 4 * step,
                  descriptor_plus(matrix_descriptor(values, HALF_TILE_BYTES), step * 16 * ROW_BYTES), 1);
  wgmma_commit();
}

// Only the last tile of keys, which lies on the diagonal, needs the causal mask.
INLINE void masked_softmax(float* scores, Softmax* softmax, bool is_diagonal) {
  const uint first_row = (uint)get_local_id(0) / 128 * 64;
  if (is_diagonal)
    FOR(i, 64) scores[i] = acc_column(i) <= first_row + acc_row(i) ? scores[i] : MASK_VALUE;
  online_softmax(scores, softmax);
}

// A consumer's main loop and epilogue. `out` is the first of `rows` queries of the tile that exist. The
// warpgroup's begin at `first_row`, and see `tiles` tiles of keys. K and V alternate in the pipeline's
// stages. During the softmax of one tile, the tensor cores compute P V for the tile before it.
INLINE void attend(__global uint* out, uint rows, uint queries, Pipeline kv_pipeline, uint iteration,
                   uint tiles, uint first_row) {
  queries += first_row * ROW_BYTES;
  float acc[64];
  float scores[64];
  uint probabilities[32];
  Softmax softmax;
  begin_softmax(&softmax);
  FOR(i, 64) acc[i] = scores[i] = 0;

  issue_qk(scores, queries, consumer_wait(kv_pipeline, iteration));
  wgmma_wait_all();
  FENCE_REGISTERS(scores, 64);
  consumer_release(kv_pipeline, iteration);
  masked_softmax(scores, &softmax, tiles == 1);
  FOR(i, 32) probabilities[i] = two_halves(scores[2 * i], scores[2 * i + 1]);
  consumer_wait(kv_pipeline, iteration + 1);
  for (uint tile = 1; tile < tiles; ++tile, iteration += 2) {
    FENCE_REGISTERS(acc, 64);
    issue_qk(scores, queries, consumer_wait(kv_pipeline, iteration + 2));
    issue_pv(acc, probabilities, stage_address(kv_pipeline, iteration + 1));
    wgmma_wait_all_but_last();
    FENCE_REGISTERS(scores, 64);
    consumer_release(kv_pipeline, iteration + 2);
    masked_softmax(scores, &softmax, tile == tiles - 1);
    FENCE_REGISTERS(scores, 64);
    // Being a loop, this also keeps the assembler from moving the next wait before the softmax.
    consumer_wait(kv_pipeline, iteration + 3);
    wgmma_wait_all();
    FENCE_REGISTERS(acc, 64);
    consumer_release(kv_pipeline, iteration + 1);
    FOR(i, 64) acc[i] *= softmax.rescale[acc_own_row(i)];
    FOR(i, 32) probabilities[i] = two_halves(scores[2 * i], scores[2 * i + 1]);
  }
  FENCE_REGISTERS(acc, 64);
  issue_pv(acc, probabilities, stage_address(kv_pipeline, iteration + 1));
  wgmma_wait_all();
  FENCE_REGISTERS(acc, 64);
  consumer_release(kv_pipeline, iteration + 1);

  // Epilogue.
  FOR(query, 2) {
    const float scale = 1 / whole_row_sum(&softmax, query);
    const uint row = first_row + acc_row(2 * query);
    __global uint* first = out + (row * HEAD_SIZE + acc_column(0)) / 2;
    if (row < rows)
      FOR(i, 16)
        first[4 * i] =
            two_halves(acc[acc_index(query, 2 * i)] * scale, acc[acc_index(query, 2 * i + 1)] * scale);
  }
}

// `heads` counts those of all sequences.
__kernel GROUP_SIZE_ANY_OCCUPANCY(CONSUMERS + 128, 1) void prefill(
    __global uint* restrict out, const __global uint4* restrict q, const __global uint4* restrict k,
    const __global uint4* restrict v, __global uint* maps, uint tokens, uint heads) {
  __local uint memory[((Q_STAGES + KV_STAGES) * TILE_BYTES + 1024) / 4];
  __local uint local_maps[3][MAP_WORDS] __attribute__((aligned(128)));
  __local ulong barriers[2 * (Q_STAGES + KV_STAGES)];
  const Pipeline q_pipeline = {first_tile_address(memory), shared_address(barriers), Q_STAGES, TILE_BYTES};
  const Pipeline kv_pipeline = {q_pipeline.data + Q_STAGES * TILE_BYTES, q_pipeline.barriers + 16 * Q_STAGES,
                                KV_STAGES, TILE_BYTES};
  init_pipeline(q_pipeline, CONSUMERS / 32);
  init_pipeline(kv_pipeline, CONSUMERS / 32);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint most_tiles = (tokens + TILE - 1) / TILE;
  uint iteration = 0;
  const uint first_row = 64 * warpgroup_id();
  if (first_row == TILE) {
    give_up_registers();
    if (get_local_id(0) >= CONSUMERS + 32) return;
    maps += get_group_id(0) * 3 * MAP_WORDS;
    make_tensor_map(maps, local_maps[0], q, heads * tokens, 2 * HEAD_SIZE, TILE);
    make_tensor_map(maps + MAP_WORDS, local_maps[1], k, heads / GQA_GROUP_SIZE * tokens, 2 * HEAD_SIZE, TILE);
    make_tensor_map(maps + 2 * MAP_WORDS, local_maps[2], v, heads / GQA_GROUP_SIZE * tokens, 2 * HEAD_SIZE,
                    TILE);
    if (get_local_id(0) > CONSUMERS) return;
    for (uint round = 0; work_tile_of(round) < most_tiles * heads; ++round) {
      const uint head = work_tile_of(round) % heads;
      const uint tiles = most_tiles - work_tile_of(round) / heads;
      load_tile(q_pipeline, round, maps, head * tokens + (tiles - 1) * TILE);
      for (uint tile = 0; tile < tiles; ++tile) {
        FOR(i, 2)
          load_tile(kv_pipeline, iteration++, maps + (1 + i) * MAP_WORDS,
                    head / GQA_GROUP_SIZE * tokens + tile * TILE);
      }
    }
  } else {
    take_registers();
    for (uint round = 0; work_tile_of(round) < most_tiles * heads; ++round) {
      const uint tiles = most_tiles - work_tile_of(round) / heads;
      const uint first = (tiles - 1) * TILE;
      const size_t row = work_tile_of(round) % heads * tokens + first;
      attend(out + row * HEAD_SIZE / 2, tokens - first, consumer_wait(q_pipeline, round), kv_pipeline,
             iteration, tiles, first_row);
      consumer_release(q_pipeline, round);
      iteration += 2 * tiles;
    }
  }
}
