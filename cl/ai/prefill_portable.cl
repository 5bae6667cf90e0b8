// Causal attention for a whole prompt, by FlashAttention (Dao et al., 2022) with the loop order of
// FlashAttention-2 (Dao, 2023). A work-group takes TILE_M queries of one head, and walks over their keys and
// values TILE_N at a time. With the online softmax no more than one tile of scores ever exists.
//
// The scores pass through local memory, since OpenCL C 1.2 has no shuffle between work-items.

#define DENORMALS_AS_ZERO

// clang-format off
#include "ai/attention.h"
#include "matrix/inner_product.h"
#include "matrix/panel.h"
// clang-format on

// A row of a tile in local memory holds TILE_N halves, so a head's dimensions fill this many tiles.
#define HEAD_TILES (HEAD_SIZE / TILE_N)
#define PITCH TILE_VECTORS(1, K_VECTORS)
#define SCORE_PITCH (TILE_N + 1)

// Tokens beyond the last repeat it. Their results are masked or dropped.
INLINE void load_tokens(LOCAL uint4* tiles, uint count, const __global uint4* head, uint first, uint tokens) {
  for (uint i = get_local_id(0); i < count * HEAD_VECTORS; i += GROUP) {
    const uint token = i / HEAD_VECTORS;
    const uint vector = i % HEAD_VECTORS;
    tiles[(vector / K_VECTORS * count + token) * PITCH + vector % K_VECTORS] =
        head[min(first + token, tokens - 1) * HEAD_VECTORS + vector];
  }
}

// Gives each dimension a row, with the values of TILE_N tokens.
INLINE void load_transposed(LOCAL uint* rows, const __global uint4* head, uint first, uint tokens) {
  for (uint i = get_local_id(0); i < TILE_N / 2 * HEAD_VECTORS; i += GROUP) {
    const uint pair = i % (TILE_N / 2);
    const uint vector = i / (TILE_N / 2);
    const uint4 even = head[min(first + 2 * pair, tokens - 1) * HEAD_VECTORS + vector];
    const uint4 odd = head[min(first + 2 * pair + 1, tokens - 1) * HEAD_VECTORS + vector];
    FOR(d, 8) {
      const uint shift = d % 2 * 16;
      rows[(8 * vector + d) * 4 * PITCH + pair] =
          (word_at(even, d / 2) >> shift & 0xFFFF) | word_at(odd, d / 2) >> shift << 16;
    }
  }
}

// Turns a tile of scores into probabilities, and says by what each query's accumulators must be rescaled.
// Each vector of 8 probabilities has its own copy of the row maximum, and its own part of the row sum.
INLINE void online_softmax(LOCAL uint4* probabilities, LOCAL float* rescales, LOCAL float* row_max,
                           LOCAL float* row_sums, const LOCAL float* scores) {
  for (uint i = get_local_id(0); i < TILE_M * K_VECTORS; i += GROUP) {
    const LOCAL float* row = scores + i / K_VECTORS * SCORE_PITCH;
    float new_max = row_max[i];
    FOR(key, TILE_N) new_max = fmax(new_max, row[key]);
    const float rescale = exp2(row_max[i] - new_max);
    float row_sum = row_sums[i] * rescale;
    float own_probabilities[8];
    FOR(key, 8) {
      own_probabilities[key] = exp2(row[i % K_VECTORS * 8 + key] - new_max);
      row_sum += own_probabilities[key];
    }
    probabilities[i / K_VECTORS * PITCH + i % K_VECTORS] = eight_halves(own_probabilities);
    row_max[i] = new_max;
    row_sums[i] = row_sum;
    if (i % K_VECTORS == 0) rescales[i / K_VECTORS] = rescale;
  }
}

__kernel GROUP_SIZE_ANY_OCCUPANCY(GROUP, 1) SUB_GROUP_SIZE
    void prefill(__global ushort* restrict out, const __global uint4* restrict q,
                 const __global uint4* restrict k, const __global uint4* restrict v, uint tokens,
                 uint first_head) {
  __local uint4 queries[HEAD_TILES * TILE_M * PITCH];
  __local uint4 keys_or_values[HEAD_TILES * TILE_N * PITCH];
  __local uint4 probabilities[TILE_M * PITCH];
  __local float scores[TILE_M * SCORE_PITCH];
  __local float row_max[TILE_M * K_VECTORS];
  __local float row_sums[TILE_M * K_VECTORS];
  __local float rescales[TILE_M];

  const size_t head = first_head + get_group_id(0);
  const size_t kv_offset = head / GQA_GROUP_SIZE * tokens * HEAD_VECTORS;
  // The last queries see the most keys, so they start first, in all heads.
  const uint first_query = (uint)(get_num_groups(1) - 1 - get_group_id(1)) * TILE_M;
  load_tokens(queries, TILE_M, q + head * tokens * HEAD_VECTORS, first_query, tokens);
  for (uint i = get_local_id(0); i < TILE_M * K_VECTORS; i += GROUP) {
    row_max[i] = MASK_VALUE;
    row_sums[i] = 0;
  }
  float acc[HEAD_TILES * ITEM_ACCS];
  FOR(i, HEAD_TILES * ITEM_ACCS) acc[i] = 0;

  for (uint first_key = 0; first_key < min(first_query + TILE_M, tokens); first_key += TILE_N) {
    // S = Q K^T, with the causal mask.
    load_tokens(keys_or_values, TILE_N, k + kv_offset, first_key, tokens);
    barrier(CLK_LOCAL_MEM_FENCE);
    float score_acc[ITEM_ACCS];
    FOR(i, ITEM_ACCS) score_acc[i] = 0;
#pragma unroll 1
    for (uint head_tile = 0; head_tile < HEAD_TILES; ++head_tile) {
      FOR_STEPS(step)
        mma_step(score_acc, queries + head_tile * TILE_M * PITCH, keys_or_values + head_tile * TILE_N * PITCH,
                 step);
    }
    FOR(i, ITEM_ACCS) {
      const bool is_visible = first_key + tile_column(i) <= first_query + tile_row(i);
      scores[tile_row(i) * SCORE_PITCH + tile_column(i)] =
          is_visible ? score_acc[i] * SOFTMAX_SCALE_LOG2 : MASK_VALUE;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    load_transposed((LOCAL uint*)keys_or_values, v + kv_offset, first_key, tokens);
    online_softmax(probabilities, rescales, row_max, row_sums, scores);
    barrier(CLK_LOCAL_MEM_FENCE);
    // O = O * rescale + P V.
    FOR(i, HEAD_TILES * ITEM_ACCS) acc[i] *= rescales[tile_row(i % ITEM_ACCS)];
    FOR_STEPS(step) {
      FOR(head_tile, HEAD_TILES)
        mma_step(&acc[head_tile * ITEM_ACCS], probabilities, keys_or_values + head_tile * TILE_N * PITCH,
                 step);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // Epilogue.
  FOR(i, ITEM_ACCS) {
    const uint row = tile_row(i);
    float row_sum = 0;
    FOR(j, K_VECTORS) row_sum += row_sums[row * K_VECTORS + j];
    __global ushort* first = out + (head * tokens + first_query + row) * HEAD_SIZE + tile_column(i);
    if (first_query + row < tokens)
      FOR(head_tile, HEAD_TILES)
        first[head_tile * TILE_N] = (ushort)to_half(acc[head_tile * ITEM_ACCS + i] / row_sum);
  }
}
