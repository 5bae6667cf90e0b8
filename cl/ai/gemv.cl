// GEMV for activations in fp16. gemv.h has the method and the parameters.

#pragma OPENCL FP_CONTRACT ON

#include "shared/half.h"
#include "shared/sub_group.h"

typedef uint4 Activations;
#include "ai/gemv.h"

INLINE void load_activations(float* to, const __global Activations* x, uint vector, uint part) {
  const uint4 halves = x[vector * (VECTOR_WEIGHTS / 8) + part];
  FOR(i, 8) to[i] = half_at(halves, i);
}

__kernel GROUP_SIZE(GROUP, 1) SUB_GROUP_SIZE
    void gemv(__global float* restrict y, const __global uint4* restrict w,
              const __global ushort* restrict scales, const __global uint4* restrict x, uint rows) {
  __local RowSums space;
  multiply_rows(&space, w, scales, x, rows);
  reduce_rows(&space, ROWS);
  const uint first_row = get_group_id(0) * ROWS;
  for (uint r = get_local_id(0); r < ROWS && first_row + r < rows; r += GROUP)
    y[first_row + r] = row_sum(&space, r);
}
