// Causal attention for a whole prompt by FlashAttention-2 (Dao, 2023), with the matrix instruction of a
// sub-group. A work-group takes TILE_M queries of one head, and walks over their keys and values TILE_K at a
// time. Each sub-group has PART_M queries to itself, so their scores and probabilities never leave its
// registers. V is copied during S = Q K^T, and the next K during the softmax and O += P V.
//
// To panel.h this is the GEMM O += P V, whose k counts keys. Beside what online_softmax.h takes, a family
// gives:
//
// fragment_of_pairs  makes a fragment of A from a lane's accumulators of one k-step, as pairs of halves
// COLUMN_AT          the accumulators' column that this puts at a place along k, if it is another
// load_b_transposed  with LOADS_TRANSPOSED, reads the `j`th fragment of B from a tile whose rows go along k.
//                    Otherwise V is transposed on its way to local memory
//
// PART_N  the dimensions of O that a sub-group has. With fewer than all, several compute the same scores
// COPY    1 copies through registers, and 2 asynchronously, where the device can

#define DENORMALS_AS_ZERO

// clang-format off
#include "ai/attention.h"
#define TILE_N HEAD_SIZE
#define MOST_COPIES ITEM_COPIES(TILE_K, HEAD_VECTORS)
#include "matrix/intrinsic.h"
#include "matrix/panel.h"
#include "matrix/copy.h"
#include "matrix/local_memory.h"
// clang-format on

// The instructions along the keys of a tile of scores, and the k-steps along a head.
#define MMAS_KEYS (TILE_K / MMA_N)
#define HEAD_STEPS (4 * HEAD_VECTORS / MMA_WORDS)
// A work-item's scores for the queries of one instruction.
#define BLOCK_SCORES (MMAS_KEYS * MMA_ACCS)
#define ROW_SCORES (BLOCK_SCORES / OWN_ROWS)
#define Q_VECTORS TILE_VECTORS(TILE_M, HEAD_VECTORS)
#define KV_VECTORS TILE_VECTORS(TILE_K, HEAD_VECTORS)

#include "ai/online_softmax.h"

// Tokens beyond the last repeat it. Their results are masked or dropped.
INLINE SourceRows tokens_from(uint head, uint first, uint tokens) {
  const SourceRows rows = {head * tokens + first, head * tokens + tokens - 1, HEAD_VECTORS};
  return rows;
}

#ifdef LOADS_TRANSPOSED

#define STAGED_VECTORS ITEM_COPIES(TILE_K, HEAD_VECTORS)

INLINE void begin_values(LOCAL uint4* tile, uint4* staged, const __global uint4* v, SourceRows source) {
  begin_copy(tile, staged, TILE_K, HEAD_VECTORS, v, source, true);
}
INLINE void end_values(LOCAL uint4* tile, const uint4* staged) {
  end_copy(tile, staged, TILE_K, HEAD_VECTORS);
}

INLINE FragmentB fragment_of_values(const LOCAL uint4* tile, uint j, uint step) {
  return load_b_transposed(tile + TILE_VECTORS(step * 2 * MMA_WORDS, HEAD_VECTORS), HEAD_VECTORS,
                           warp_tile_column() / MMA_N + j, lane_id());
}

#else

// The tile has a row for each dimension. An item loads the same vector of two neighbouring tokens, which
// make one word in each of 8 rows.
#define PAIRS (TILE_K / 2)
#define ITEM_PAIRS ITEM_COPIES(PAIRS, HEAD_VECTORS)
#define STAGED_VECTORS (2 * ITEM_PAIRS)
#ifndef COLUMN_AT
#define COLUMN_AT(k) (k)
#endif

INLINE void begin_values(LOCAL uint4* tile, uint4* staged, const __global uint4* v, SourceRows source) {
  FOR(i, ITEM_PAIRS) {
    if (!has_copy(i, PAIRS, HEAD_VECTORS)) continue;
    const uint pair = (i * GROUP + item_id()) % PAIRS;
    const uint vector = (i * GROUP + item_id()) / PAIRS;
    FOR(j, 2)
      staged[2 * i + j] = v[min(source.first + COLUMN_AT(2 * pair) + j, source.last) * HEAD_VECTORS + vector];
  }
}

INLINE void end_values(LOCAL uint4* tile, const uint4* staged) {
  FOR(i, ITEM_PAIRS) {
    if (!has_copy(i, PAIRS, HEAD_VECTORS)) continue;
    const uint pair = (i * GROUP + item_id()) % PAIRS;
    LOCAL uint4* rows = tile + TILE_VECTORS((i * GROUP + item_id()) / PAIRS * 8, K_VECTORS);
    FOR(row, 8) {
      const uint even = word_at(staged[2 * i], row / 2), odd = word_at(staged[2 * i + 1], row / 2);
      ((LOCAL uint*)(rows + vector_index(K_VECTORS, row, pair / 4)))[pair % 4] =
          row % 2 == 0 ? (even & 0xFFFF) | odd << 16 : even >> 16 | (odd & 0xFFFF0000);
    }
  }
}

INLINE FragmentB fragment_of_values(const LOCAL uint4* tile, uint j, uint step) {
  return fragment_b(tile, j, step);
}

#endif

// In batches that fit the registers for a tile of keys.
#define QUERY_BATCH (TILE_M % TILE_K == 0 ? TILE_K : MMA_M)
INLINE void begin_queries(LOCAL uint4* tile, uint4* staged, const __global uint4* q, uint first,
                          uint tokens) {
  FOR(i, TILE_M / QUERY_BATCH) {
    LOCAL uint4* rows = tile + TILE_VECTORS(i * QUERY_BATCH, HEAD_VECTORS);
    begin_copy(rows, staged, QUERY_BATCH, HEAD_VECTORS, q, tokens_from(0, first + i * QUERY_BATCH, tokens),
               true);
    end_copy(rows, staged, QUERY_BATCH, HEAD_VECTORS);
  }
}

// S = Q K^T.
INLINE void multiply_qk(float* scores, const LOCAL uint4* queries, const LOCAL uint4* keys) {
  FOR(i, MMAS_M * BLOCK_SCORES) scores[i] = 0;
  FOR(step, HEAD_STEPS) {
    FragmentA a[MMAS_M];
    FOR(i, MMAS_M)
      a[i] =
          load_a(rows_of(queries, HEAD_VECTORS, warp_tile_row(), i * MMA_M), HEAD_VECTORS, step, lane_id());
    FOR(j, MMAS_KEYS) {
      const FragmentB b = load_b(keys + TILE_VECTORS(j * MMA_N, HEAD_VECTORS), HEAD_VECTORS, step, lane_id());
      FOR(i, MMAS_M) mma(scores + i * BLOCK_SCORES + j * MMA_ACCS, a[i], b);
    }
  }
}

// `lead` is how far the tile's first query is ahead of its first key.
INLINE void apply_causal_mask(float* scores, int lead) {
  const int own_lead = lead + (int)tile_row(0) - (int)acc_column(lane_id(), 0);
  FOR(i, MMAS_M * BLOCK_SCORES) {
    const int query = i / BLOCK_SCORES * MMA_M + acc_row(0, i % MMA_ACCS);
    const int key = i % BLOCK_SCORES / MMA_ACCS * MMA_N + acc_column(0, i % MMA_ACCS);
    scores[i] = key - query <= own_lead ? scores[i] : MASK_VALUE;
  }
}

// O += P V.
INLINE void multiply_pv(float* acc, const float* probabilities, const LOCAL uint4* values) {
  FOR(step, K_STEPS) {
    FragmentA a[MMAS_M];
    FOR(i, MMAS_M) {
      const float* own = probabilities + i * BLOCK_SCORES + step * (BLOCK_SCORES / K_STEPS);
      uint pairs[BLOCK_SCORES / K_STEPS / 2];
      FOR(j, BLOCK_SCORES / K_STEPS / 2) pairs[j] = two_halves(own[2 * j], own[2 * j + 1]);
      a[i] = fragment_of_pairs(pairs);
    }
    FOR(j, MMAS_N) {
      const FragmentB b = fragment_of_values(values, j, step);
      FOR(i, MMAS_M) mma(&acc[(i * MMAS_N + j) * MMA_ACCS], a[i], b);
    }
  }
}

// `out` is the first of `rows` queries of the tile that exist.
INLINE void epilogue(__global uint* out, uint rows, const float* acc, const Softmax* softmax) {
  FOR(i, MMAS_M)
    FOR(query, OWN_ROWS) {
      const float scale = 1 / whole_row_sum(softmax + i, query);
      FOR(j, MMAS_N * MMA_ACCS / OWN_ROWS / 2) {
        const uint at = i * MMAS_N * MMA_ACCS + acc_index(query, 2 * j);
        if (tile_row(at) < rows)
          (out +
           (tile_row(0) * HEAD_SIZE + tile_column(0)) / 2)[(rows_on(at) * HEAD_SIZE + columns_on(at)) / 2] =
              two_halves(acc[at] * scale, acc[at + 1] * scale);
      }
    }
}

// The last queries see the most keys, so they start first, in all heads. If `k` and `v` were `restrict`,
// NVIDIA's assembler would move their loads past barriers.
__kernel GROUP_SIZE_ANY_OCCUPANCY(GROUP, 1) SUB_GROUP_SIZE KERNEL_ATTRIBUTES
    void prefill(__global uint* restrict out, const __global uint4* restrict q, const __global uint4* k,
                 const __global uint4* v, uint tokens, uint first_head) {
  LOCAL_VECTORS(queries, Q_VECTORS + 2 * KV_VECTORS);
  LOCAL uint4* keys = queries + Q_VECTORS;
  LOCAL uint4* values = keys + KV_VECTORS;
  const size_t head = first_head + get_group_id(0);
  const uint first_query = (uint)(get_num_groups(1) - 1 - get_group_id(1)) * TILE_M;
  const uint end_key = min(first_query + TILE_M, tokens);
  const uint kv_head = (uint)head / GQA_GROUP_SIZE;

  uint4 staged[STAGED_VECTORS];
  begin_queries(queries, staged, q + head * tokens * HEAD_VECTORS, first_query, tokens);
  begin_copy(keys, staged, TILE_K, HEAD_VECTORS, k, tokens_from(kv_head, 0, tokens), true);
  COMMIT_COPIES();
  float acc[ITEM_ACCS];
  FOR(i, ITEM_ACCS) acc[i] = 0;
  Softmax softmax[MMAS_M];
  FOR(i, MMAS_M) begin_softmax(softmax + i);

#pragma unroll 1
  for (uint first_key = 0; first_key < end_key; first_key += TILE_K) {
    end_copy(keys, staged, TILE_K, HEAD_VECTORS);
    AWAIT_COPIES(0);
    BARRIER_AND_COPY(begin_values(values, staged, v, tokens_from(kv_head, first_key, tokens)));
    float scores[MMAS_M * BLOCK_SCORES];
    multiply_qk(scores, queries, keys);
    if (first_key + TILE_K - 1 > first_query) apply_causal_mask(scores, (int)first_query - (int)first_key);

    end_values(values, staged);
    AWAIT_COPIES(0);
    const uint next_key = first_key + TILE_K;
    BARRIER_AND_COPY(begin_copy(keys, staged, TILE_K, HEAD_VECTORS, k, tokens_from(kv_head, next_key, tokens),
                                next_key < end_key));
    FOR(i, MMAS_M) online_softmax(scores + i * BLOCK_SCORES, softmax + i);
    FOR(i, ITEM_ACCS) acc[i] *= softmax[i / (MMAS_N * MMA_ACCS)].rescale[acc_own_row(i)];
    multiply_pv(acc, scores, values);
  }
  epilogue(out + (head * tokens + first_query) * (HEAD_SIZE / 2), tokens - first_query, acc, softmax);
}
