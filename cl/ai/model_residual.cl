// The kernels of model.h that change the residual stream.

#include "ai/model.h"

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
