// One work-group passes values round a ring in local memory. Each pass is a store, a barrier and a load, and
// without the barrier the result would be another.
//
// GROUP   work-items in the group
// PASSES  passes in one iteration; even

__kernel GROUP_SIZE(GROUP, 1) void pass_round(__global uint* restrict ends,
                                              const __global uint* restrict starts, uint iterations) {
  // With two rings, a fast item's next store cannot overtake a slow item's load.
  __local uint ring[2][GROUP];
  const uint item = get_local_id(0);
  const uint neighbour = (item + 1) % GROUP;
  uint value = starts[item];
  for (uint iteration = 0; iteration < iterations; ++iteration) {
#pragma unroll
    for (uint pass = 0; pass < PASSES; ++pass) {
      ring[pass % 2][item] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = ring[pass % 2][neighbour] + 2 * value;
    }
  }
  ends[item] = value;
}
