// A two-pass sum reduction. The work-groups go through the blocks of the array in a grid-stride loop, and
// each stores its partial sum. A second launch, of one group, adds those up. A short array takes only
// the launch of one group.
//
// SUM     float or double
// GROUP   work-items in a group
// WIDTH   elements in one load
// UNROLL  loads by one work-item from a block

#include "shared/group_sum.h"
#include "shared/wide.h"

typedef VECTOR(SUM, WIDTH) V;
#define BLOCK (GROUP * UNROLL * WIDTH)

__kernel GROUP_SIZE(GROUP, 1) void reduce(__global SUM* restrict sums, const __global SUM* restrict values,
                                          Wide count) {
  __local SUM scratch[GROUP];
  const size_t n = as_size(count);
  const uint item = get_local_id(0);
  const uint groups = get_num_groups(0);

  V vector_sum = SPLAT(V, 0);
  size_t first = get_group_id(0) * BLOCK;
#pragma unroll 1
  for (; first + BLOCK <= n; first += groups * (size_t)BLOCK) {
    const __global V* own = (const __global V*)(values + first) + item;
#pragma unroll 8
    for (uint k = 0; k < UNROLL; ++k) vector_sum += own[k * GROUP];
  }
  if (first + WIDTH <= n) {
    // The array ends in this block. Loads beyond its last vector repeat that one, so that none has to wait.
    const uint vectors = (uint)(n - first) / WIDTH;
    const __global V* block = (const __global V*)(values + first);
#pragma unroll 4
    for (uint k = 0; k < UNROLL; ++k) {
      const uint at = k * GROUP + item;
      vector_sum += block[min(at, vectors - 1)] * SPLAT(V, at < vectors ? 1 : 0);
    }
    first += vectors * WIDTH;
  }
  SUM sum = 0;
  for (size_t i = first + item; i < n; i += GROUP) sum += values[i];
  LANES_OF(SUM, WIDTH) lanes;
  lanes.all = vector_sum;
  FOR(i, WIDTH) sum += lanes.lane[i];
  sum = group_sum(sum, scratch);
  if (item == 0) sums[get_group_id(0)] = sum;
}
