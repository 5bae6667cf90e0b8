// The first kernel of the radix sort in sort.cl: it reads the keys once, and makes the histograms of all four
// digits. Each group counts in local memory, and at the end adds its counts to those of the others.
//
// GROUP   work-items in a group; 1 on a CPU, where atomics are slow
// UNROLL  loads of four keys that an item has in flight

#include "irregular/digits.h"
#include "shared/item_range.h"
#include "shared/tickets.h"

INLINE void count_key(LOCAL uint* bins, uint key) {
  FOR(pass, PASSES) count_digit(bins + pass * DIGITS, key, 8 * pass);
}

INLINE void count_own_keys(LOCAL uint* bins, const __global uint* keys, uint n) {
  const ItemRange range = range_of_item(n / 4);
  for (uint first = range.first; first < range.end; first += UNROLL * range.stride) {
    uint4 quads[UNROLL];
    FOR(k, UNROLL) quads[k] = ((const __global uint4*)keys)[min(first + k * range.stride, range.end - 1)];
    FOR(k, UNROLL)
      if (first + k * range.stride < range.end) {
        LANES_OF(uint, 4) four;
        four.all = quads[k];
        FOR(i, 4) count_key(bins, four.lane[i]);
      }
  }
  if (get_global_id(0) == 0) {
    for (uint at = n / 4 * 4; at < n; ++at) count_key(bins, keys[at]);
  }
}

// `histograms` has two buffers. A launch adds to one and clears the other, so their sum is the result.
__kernel GROUP_SIZE(GROUP, 1) void count_digits(__global uint* histograms, __global uint* tickets,
                                                const __global uint* restrict keys, uint n) {
  __local uint bins[ALL_BINS];  // All the local memory of some devices, so the ticket passes through it.
  const uint item = get_local_id(0);
  const uint ticket = draw_ticket(tickets, bins);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = item; bin < ALL_BINS; bin += GROUP) bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  count_own_keys(bins, keys, n);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = item; bin < ALL_BINS; bin += GROUP) {
    atomic_add(histograms + buffer_of(ticket) * ALL_BINS + bin, bins[bin]);
    if (tile_of(ticket) == 0) histograms[(1 - buffer_of(ticket)) * ALL_BINS + bin] = 0;
  }
}
