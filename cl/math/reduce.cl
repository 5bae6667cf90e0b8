// Each work-group sums one block of an array. The host launches it again on those sums, until one is left.
//
// SUM     float or double
// GROUP   work-items in a group
// WIDTH   elements in one load
// UNROLL  loads by one work-item

#include "shared/group_sum.h"

typedef VECTOR(SUM, WIDTH) V;
#define BLOCK (GROUP * UNROLL * WIDTH)

__kernel GROUP_SIZE(GROUP, 1) void reduce(__global SUM* restrict sums, const __global SUM* restrict values,
                                          ulong n) {
  __local SUM room[GROUP];
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * (ulong)BLOCK;
  const uint vectors = min(n - first, (ulong)BLOCK) / WIDTH;
  const __global V* block = (const __global V*)(values + first);

  LANES_OF(SUM, WIDTH) lanes;
  lanes.all = SPLAT(V, 0);
  SUM sum = 0;
  if (vectors == GROUP * UNROLL) {
#pragma unroll 16
    for (uint k = 0; k < UNROLL; ++k) lanes.all += block[k * GROUP + item];
  } else {
#pragma unroll 4
    for (uint i = item; i < vectors; i += GROUP) lanes.all += block[i];
    for (ulong i = first + vectors * WIDTH + item; i < n; i += GROUP) sum += values[i];
  }
  FOR(i, WIDTH) sum += lanes.lane[i];
  sum = group_sum(sum, room);
  if (item == 0) sums[get_group_id(0)] = sum;
}
