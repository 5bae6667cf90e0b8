// Bicubic resizing. A work-item goes down one column of the new picture. It keeps four rows of the old one,
// already filtered across, and makes a pixel whenever they are that pixel's taps. Rows that no pixel needs
// are passed over.
//
// IMAGE   see image/pixels.h
// GROUP   work-items in a group, side by side
// ROWS    pixels that one item makes
// UNROLL  rows of the old picture whose loads are in flight together

#include "image/pixels.h"

INLINE float4 blend(const float4* values, float4 weights) {
  return mad(values[0], SPLAT(float4, weights.x),
             mad(values[1], SPLAT(float4, weights.y),
                 mad(values[2], SPLAT(float4, weights.z), values[3] * weights.w)));
}

// `firsts` and `weights` describe the four taps of each new column, and then those of each new row.
// `firsts` has one entry more, which is read and not used.
__kernel GROUP_SIZE(GROUP, 1) void resize(__global uint* restrict to, PICTURE picture,
                                          const __global int* restrict firsts,
                                          const __global float4* restrict weights, uint width, uint height,
                                          uint new_width, uint new_height) {
  const uint x = get_global_id(0);
  if (x >= new_width) return;
  const int left = firsts[x];
  const float4 across = weights[x] * FULL_SCALE;

  // The four taps, and then the rows that are loaded ahead. They move up, since an index that varied would
  // put them in memory wherever the compiler leaves a loop rolled.
  float4 rows[4 + UNROLL];
  FOR(i, 4) rows[i] = SPLAT(float4, 0);
  const uint first_y = get_global_id(1) * ROWS;
  uint pixel = first_y * new_width + x;
  uint entry = new_width + first_y;
  const uint end = new_width + min(first_y + ROWS, new_height);
  int top = firsts[entry];
  int next_row = top;
  while (entry < end) {
    next_row = max(next_row, top);
    FOR(k, UNROLL) {
      float4 taps[4];
      FOR(i, 4) taps[i] = FETCH(left + (int)i, next_row + (int)k);
      rows[4 + k] = blend(taps, across);
    }
    FOR(k, UNROLL) {
      FOR(i, 3 + UNROLL) rows[i] = rows[i + 1];
      ++next_row;
#pragma unroll 1
      for (; entry < end && next_row >= top + 4; pixel += new_width) {
        const float4 down = weights[entry];
        top = firsts[++entry];
        to[pixel] = pack(blend(rows, down));
      }
    }
  }
}
