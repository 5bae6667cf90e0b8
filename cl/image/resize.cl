// Bicubic resizing. A work-item goes down one column of the new picture. It keeps four rows of the old one,
// already filtered across, and filters a further row only when the taps move on to it.
//
// IMAGE  see image/pixels.h
// GROUP  work-items in a group, side by side
// ROWS   pixels that one item makes

#include "image/pixels.h"

INLINE float4 blend(const float4* values, float4 weights) {
  return mad(values[0], SPLAT(float4, weights.x),
             mad(values[1], SPLAT(float4, weights.y),
                 mad(values[2], SPLAT(float4, weights.z), values[3] * weights.w)));
}

// `firsts` and `weights` describe the four taps of each new column, and then those of each new row.
__kernel GROUP_SIZE(GROUP, 1) void resize(__global uint* restrict to, PICTURE picture,
                                          const __global int* restrict firsts,
                                          const __global float4* restrict weights, uint width, uint height,
                                          uint new_width, uint new_height) {
  const uint x = get_global_id(0);
  if (x >= new_width) return;
  const int left = firsts[x];
  const float4 across = weights[x] * FULL_SCALE;

  float4 rows[4];
  FOR(i, 4) rows[i] = SPLAT(float4, 0);
  int next_row = -4;
  const uint first_y = get_global_id(1) * ROWS;
  for (uint y = first_y; y < min(first_y + ROWS, new_height); ++y) {
    const int top = firsts[new_width + y];
#pragma unroll 1
    for (next_row = max(next_row, top); next_row < top + 4; ++next_row) {
      float4 taps[4];
      FOR(i, 4) taps[i] = FETCH(left + (int)i, next_row);
      FOR(i, 3) rows[i] = rows[i + 1];
      rows[3] = blend(taps, across);
    }
    to[y * new_width + x] = pack(blend(rows, weights[new_width + y]));
  }
}
