// One step of decoding in a transformer like Llama (Touvron and others, 2023): all but the attention, which
// is in model_attention.cl. Each kernel is a GEMV of gemv.h, fused with the steps around it.
//
// RMSNorm has no launch of its own. A kernel that changes the residual stream also stores it times the next
// norm's gains, as `gained`. The GEMV that follows takes that, and scales its results by the stream's RMS.
//
// The parameters are those of gemv.h. ROWS is even, and at most GROUP.

#pragma OPENCL FP_CONTRACT ON

#include "ai/activations.h"
#include "ai/attention.h"
#include "ai/rms_norm.h"
#include "shared/half.h"
#include "shared/sub_group.h"

// It needs the above.
#include "ai/gemv.h"

INLINE void load_activations(float* to, const __global Activations* x, uint vector, uint part, uint vectors) {
  FOR(i, 2) {
    const float4 four = x[(2 * part + i) * vectors + vector];
    to[4 * i] = four.x;
    to[4 * i + 1] = four.y;
    to[4 * i + 2] = four.z;
    to[4 * i + 3] = four.w;
  }
}

INLINE void store_residual(__global float* residual, __global float* gained, uint column, uint hidden,
                           float value, float gain) {
  residual[column] = value;
  gained[activation_index(column, hidden)] = value * gain;
}

// The group's rows of W times the normalised residual stream. An item gets the rows 2 * item and the next.
INLINE float2 project_normalised(const __global uint4* w, const __global ushort* scales,
                                 const __global float4* gained, const __global float4* residual, uint rows,
                                 uint hidden, float epsilon, LOCAL RowSums* space) {
  float acc[ROWS + 1];
  multiply_rows(acc, w, scales, gained, rows, hidden / VECTOR_WEIGHTS);
  float4 squares = 0;
#pragma unroll 1
  for (uint first = get_local_id(0); first < hidden / 4; first += 8 * GROUP) {
    float4 loaded[8];
    FOR(u, 8) loaded[u] = residual[min(first + u * GROUP, hidden / 4 - 1)];
    FOR(u, 8)
      if (first + u * GROUP < hidden / 4) squares += loaded[u] * loaded[u];
  }
  acc[ROWS] = squares.x + squares.y + squares.z + squares.w;
  reduce_rows(space, acc, ROWS + 1);

  float2 pair = 0;
  if (get_local_id(0) < ROWS / 2) {
    pair.x = row_sum(space, 2 * get_local_id(0));
    pair.y = row_sum(space, 2 * get_local_id(0) + 1);
    pair *= rms_scale(row_sum(space, ROWS), hidden, epsilon);
  }
  return pair;
}

// The first row of the item's pair; `rows` if it has none.
INLINE uint row_of_pair(uint rows) {
  return get_local_id(0) < ROWS / 2 ? min((uint)(get_group_id(0) * ROWS + 2 * get_local_id(0)), rows) : rows;
}

// Starts the residual stream with the row `token` of the embedding. A work-item makes one column.
__kernel void embed(__global float* restrict residual, __global float* restrict gained,
                    const __global uint* restrict w, const __global ushort* restrict scales,
                    const __global float* restrict gains, uint token, uint hidden) {
  const uint column = get_global_id(0);
  if (column >= hidden) return;
  const uint at = token * hidden + column;
  const int bits = w[at / (32 / BITS)] >> at % (32 / BITS) * BITS & ((1 << BITS) - 1);
  const float weight =
      BITS == 16 ? from_half(bits) : (bits - ZERO_POINT) * scale_at(scales, at / VECTOR_WEIGHTS);
  store_residual(residual, gained, column, hidden, weight, gains[column]);
}

// W has the rows of the queries, then those of the keys, and then as many of the values. Queries and keys get
// rotary position embeddings (Su and others, 2021): `rotations` has a cosine and a sine for each position and
// each pair of neighbouring dimensions. The keys and values are appended to the cache, in fp16.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_qkv(__global float2* restrict queries, __global uint* restrict appended,
                     const __global uint4* restrict w, const __global ushort* restrict scales,
                     const __global float4* restrict gained, const __global float4* restrict residual,
                     const __global float2* restrict rotations, uint position, uint layer, uint query_rows,
                     uint key_rows, uint hidden, float epsilon) {
  __local RowSums space;
  const uint rows = query_rows + 2 * key_rows;
  const uint row = row_of_pair(rows);
  const float2 rotation = rotations[(position * HEAD_SIZE + row % HEAD_SIZE) / 2];
  const float2 pair = project_normalised(w, scales, gained, residual, rows, hidden, epsilon, &space);
  float2 result = pair;
  if (row < query_rows + key_rows) {
    result.x = pair.x * rotation.x - pair.y * rotation.y;
    result.y = pair.x * rotation.y + pair.y * rotation.x;
  }
  if (row < query_rows) {
    queries[row / 2] = result;
  } else if (row < rows) {
    appended[layer * key_rows + (row - query_rows) / 2] = two_halves(result.x, result.y);
  }
}

// SwiGLU (Shazeer, 2020). The rows of W are by turns those of the gate and of the up projection.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_swiglu(__global float* restrict activated, const __global uint4* restrict w,
                        const __global ushort* restrict scales, const __global float4* restrict gained,
                        const __global float4* restrict residual, uint rows, uint hidden, float epsilon) {
  __local RowSums space;
  const float2 pair = project_normalised(w, scales, gained, residual, rows, hidden, epsilon, &space);
  const uint row = row_of_pair(rows);
  if (row < rows) activated[activation_index(row / 2, rows / 2)] = pair.x / (1 + exp(-pair.x)) * pair.y;
}

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_logits(__global float2* restrict logits, const __global uint4* restrict w,
                        const __global ushort* restrict scales, const __global float4* restrict gained,
                        const __global float4* restrict residual, uint rows, uint hidden, float epsilon) {
  __local RowSums space;
  const float2 pair = project_normalised(w, scales, gained, residual, rows, hidden, epsilon, &space);
  const uint row = row_of_pair(rows);
  if (row < rows) logits[row / 2] = pair;
}

// Adds W x to the residual stream, after attention or SwiGLU. `next_norm` is a row of `gains`.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_to_residual(__global float* restrict residual, __global float* restrict gained,
                             const __global uint4* restrict w, const __global ushort* restrict scales,
                             const __global float4* restrict x, const __global float* restrict gains,
                             uint next_norm, uint hidden, uint columns) {
  __local RowSums space;
  const uint item = get_local_id(0);
  const uint row = get_group_id(0) * ROWS + item;
  const bool has_row = item < ROWS && row < hidden;
  // They are loaded first, so that they arrive with the weights.
  const float before = has_row ? residual[row] : 0;
  const float gain = has_row ? gains[next_norm * hidden + row] : 0;
  float acc[ROWS];
  multiply_rows(acc, w, scales, x, hidden, columns / VECTOR_WEIGHTS);
  reduce_rows(&space, acc, ROWS);
  if (has_row) store_residual(residual, gained, row, hidden, before + row_sum(&space, item), gain);
}
