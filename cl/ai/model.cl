// One step of decoding in a transformer like Llama (Touvron and others, 2023): all but the attention, which
// is in model_attention.cl. Each kernel is a GEMV of gemv.h, fused with the steps around it.
//
// RMSNorm has no launch of its own. A kernel that changes the residual stream also stores it times the next
// norm's gains, as `gained`, and each of its work-groups stores its sum of `squares`. The GEMV that follows
// takes `gained`, and scales its results by the stream's RMS.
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

INLINE void load_activations(float* to, const __global Activations* x, uint vector, uint part) {
  FOR(i, 2) {
    const float4 four = x[(2 * part + i) * VECTORS + vector];
    to[4 * i] = four.x;
    to[4 * i + 1] = four.y;
    to[4 * i + 2] = four.z;
    to[4 * i + 3] = four.w;
  }
}

#define COLUMNS (VECTORS * VECTOR_WEIGHTS)
// The sums of squares, in a kernel whose columns are the residual stream.
#define SQUARES ((COLUMNS + ROWS - 1) / ROWS)

// A group makes ROWS elements of the residual stream. Every item loads the inputs of one, without a branch.
INLINE uint residual_index(uint hidden) {
  return min((uint)(get_group_id(0) * ROWS + get_local_id(0) % ROWS), hidden - 1);
}

// Every item calls this, with the value for its `residual_index`. `own_squares` has ROWS elements.
INLINE void store_residual(__global float* residual, __global float* gained, __global float* squares,
                           uint hidden, float value, float gain, LOCAL float* own_squares) {
  const uint item = get_local_id(0);
  const uint index = get_group_id(0) * ROWS + item;
  if (item < ROWS) own_squares[item] = index < hidden ? value * value : 0;
  // The other items have read the stream by now.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (item < ROWS && index < hidden) {
    residual[index] = value;
    gained[activation_index(index, hidden)] = value * gain;
  }
  if (item == 0) {
    float sum = 0;
    FOR(r, ROWS) sum += own_squares[r];
    squares[get_group_id(0)] = sum;
  }
}

// The group's rows of W times the normalised residual stream. An item gets the rows 2 * item and the next.
INLINE float2 project_normalised(const __global uint4* w, const __global ushort* scales,
                                 const __global float4* gained, const __global float* squares, uint rows,
                                 float epsilon, LOCAL RowSums* space) {
  multiply_rows(space, w, scales, gained, rows);
  float sum = 0;
#pragma unroll 8
  for (uint first = 0; first < SQUARES; first += GROUP) {
    if (SQUARES % GROUP == 0 || first + get_local_id(0) < SQUARES) sum += squares[first + get_local_id(0)];
  }
  space->sums[ROWS][get_local_id(0)] = sum;
  reduce_rows(space, ROWS + 1);

  float2 pair = 0;
  if (get_local_id(0) < ROWS / 2) {
    pair.x = row_sum(space, 2 * get_local_id(0));
    pair.y = row_sum(space, 2 * get_local_id(0) + 1);
    pair *= rms_scale(reduced_sum(space, ROWS), COLUMNS, epsilon);
  }
  return pair;
}

// The first row of the item's pair; `rows` if it has none.
INLINE uint row_of_pair(uint rows) {
  return get_local_id(0) < ROWS / 2 ? min((uint)(get_group_id(0) * ROWS + 2 * get_local_id(0)), rows) : rows;
}

// Starts the residual stream with the row `token` of the embedding.
__kernel GROUP_SIZE(GROUP, 1) void embed(__global float* restrict residual, __global float* restrict gained,
                                         __global float* restrict squares, const __global uint* restrict w,
                                         const __global ushort* restrict scales,
                                         const __global float* restrict gains, uint token) {
  __local float own_squares[ROWS];
  const uint column = residual_index(COLUMNS);
  const uint at = token * COLUMNS + column;
  const int bits = w[at / (32 / BITS)] >> at % (32 / BITS) * BITS & ((1 << BITS) - 1);
  const float weight = BITS == 16 ? from_half(bits) : (bits - ZERO_POINT) * from_half(scales[at / BLOCK]);
  store_residual(residual, gained, squares, COLUMNS, weight, gains[column], own_squares);
}

// W has the rows of the queries, then those of the keys, and then as many of the values. Queries and keys get
// rotary position embeddings (Su and others, 2021): `rotations` has a cosine and a sine for each position and
// each pair of neighbouring dimensions. The keys and values are appended to the cache, in fp16.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_qkv(__global float2* restrict queries, __global uint* restrict appended,
                     const __global uint4* restrict w, const __global ushort* restrict scales,
                     const __global float4* restrict gained, const __global float* restrict squares,
                     const __global float2* restrict rotations, uint position, uint layer, uint query_rows,
                     uint key_rows, float epsilon) {
  __local RowSums space;
  const uint rows = query_rows + 2 * key_rows;
  const uint row = row_of_pair(rows);
  const float2 rotation = rotations[(position * HEAD_SIZE + row % HEAD_SIZE) / 2];
  const float2 pair = project_normalised(w, scales, gained, squares, rows, epsilon, &space);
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
                        const __global float* restrict squares, uint rows, float epsilon) {
  __local RowSums space;
  const float2 pair = project_normalised(w, scales, gained, squares, rows, epsilon, &space);
  const uint row = row_of_pair(rows);
  if (row < rows) activated[activation_index(row / 2, rows / 2)] = pair.x / (1 + exp(-pair.x)) * pair.y;
}

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_logits(__global float2* restrict logits, const __global uint4* restrict w,
                        const __global ushort* restrict scales, const __global float4* restrict gained,
                        const __global float* restrict squares, uint rows, float epsilon) {
  __local RowSums space;
  const float2 pair = project_normalised(w, scales, gained, squares, rows, epsilon, &space);
  const uint row = row_of_pair(rows);
  if (row < rows) logits[row / 2] = pair;
}

// Adds W x to the residual stream, after attention or SwiGLU. `next_norm` is a row of `gains`.
__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void project_to_residual(__global float* restrict residual, __global float* restrict gained,
                             __global float* restrict squares, const __global uint4* restrict w,
                             const __global ushort* restrict scales, const __global float4* restrict x,
                             const __global float* restrict gains, uint next_norm, uint hidden) {
  __local RowSums space;
  const uint row = residual_index(hidden);
  // They are loaded first, so that they arrive with the weights.
  const float before = residual[row];
  const float gain = gains[next_norm * hidden + row];
  multiply_rows(&space, w, scales, x, hidden);
  reduce_rows(&space, ROWS);
  const float after = before + row_sum(&space, get_local_id(0) % ROWS);
  store_residual(residual, gained, squares, hidden, after, gain, space.sums[ROWS]);
}
