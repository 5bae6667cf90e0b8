// One work-item follows a chain of indices, so that each load waits for the one before.
//
// LOADS  loads in one iteration

__kernel GROUP_SIZE(1, 1) void chase(__global uint* restrict end, const __global uint* next, uint start,
                                     uint iterations) {
  // The id is 0. Adding it keeps a compiler from moving the loads to a scalar unit with a cache of its own.
  uint at = start + (uint)get_global_id(0);
  uint sum = 0;
#pragma unroll 1
  for (uint iteration = 0; iteration < iterations; ++iteration) {
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) {
      at = next[at];
      sum += at;
    }
  }
  // The sum tells whole laps apart.
  end[0] = at;
  end[1] = sum;
}
