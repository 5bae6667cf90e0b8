// Counts a picture's luminances in 256 bins. A work-group counts in local memory, and hands in its totals at
// the end. Compute units differ in speed, so a group claims its next block only when it is ready for it.
//
// GROUP   work-items in a group
// COPIES  sets of counts in a group. Neighbouring items use different ones, so a flat picture is no slower
// UNROLL  loads of four pixels that an item has in flight

#include "shared/tally.h"

#define BLOCK (GROUP * UNROLL)
#define CLAIMS tally
#define HALF(which, bin) (TALLY_PARTS(tally) + (which) * 256 + (bin))

// (77R + 150G + 29B + 128) >> 8, worked out in the upper half of a word: R and B share one multiplication.
INLINE uint luminance(uint pixel) {
  return ((pixel & 0x00FF00FF) * (77 << 16 | 29) + (pixel & 0xFF00) * (150 << 8) + (128 << 16)) >> 24;
}

// `counts` has each bin as two halves, the lower first.
__kernel GROUP_SIZE(GROUP, 1) void histogram(__global ushort* restrict counts, __global uint* restrict tally,
                                             const __global uint* restrict picture, uint pixels) {
  __local uint bins[256 * COPIES];
  __local uint claimed[2];
  const uint item = get_local_id(0);
  const uint end = pixels / 4;
  LOCAL uint* mine = bins + item % COPIES;

  uint first = get_group_id(0) * BLOCK;
  uint4 quads[UNROLL];
#define LOAD_BLOCK \
  FOR(k, UNROLL)   \
    if (first + k * GROUP + item < end) quads[k] = ((const __global uint4*)picture)[first + k * GROUP + item];
  LOAD_BLOCK
  for (uint i = item; i < 256 * COPIES; i += GROUP) bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // A block's loads and the next claim are in flight together.
  for (uint turn = 0; first < end; turn ^= 1) {
    if (item == 0) {
      const uint ticket = atomic_inc(CLAIMS);
      if (ticket == (end - 1) / BLOCK) atomic_xchg(CLAIMS, 0);  // There is one claim for each block.
      claimed[turn] = get_num_groups(0) + ticket;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR(k, UNROLL)
      if (first + k * GROUP + item < end) {
        const uint four[4] = {quads[k].x, quads[k].y, quads[k].z, quads[k].w};
        FOR(i, 4) atomic_inc(mine + luminance(four[i]) * COPIES);
      }
    first = claimed[turn] * BLOCK;
    LOAD_BLOCK
  }
  if (get_global_id(0) == 0) {
    for (uint at = 4 * end; at < pixels; ++at) atomic_inc(mine + luminance(picture[at]) * COPIES);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A word of the tally adds up half of a bin in its upper 16 bits, and counts the groups in its lower. So
  // the last group learns from its own atomic that it is the last, and what the sum is, and waits for no
  // other.
  for (uint bin = item; bin < 256; bin += GROUP) {
    uint total = 0;
    // Each item begins at another copy, and so in another bank.
    FOR(copy, COPIES) total += bins[(bin * COPIES + bin % COPIES) ^ copy];
    uint words[2];
    FOR(which, 2) {
      const uint own = total << 16 | 1;
      words[which] = atomic_add(HALF(which, bin), own) + own;
      total = (total >> 16) + (words[which] < own);  // With the carry.
    }
    FOR(which, 2)
      if ((words[which] & 0xFFFF) == get_num_groups(0)) {
        counts[2 * bin + which] = words[which] >> 16;
        atomic_xchg(HALF(which, bin), 0);
      }
  }
}
