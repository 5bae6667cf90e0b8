// The kernels of model.h that multiply the normalised residual stream.

#include "ai/attention.h"
#include "ai/model.h"
#include "ai/rms_norm.h"

#define SQUARES ((COLUMNS + ROWS - 1) / ROWS)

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
