// Non-local means, one pixel an item, straight from the formula.
//
// PATCH, WINDOW  sides of the patch that is compared, and of the window that is searched
// SIDE           side of the square work-group

#include "image/pixels.h"

// A neighbour's weight is 2 to the power of `decay` times the summed squared differences of the patches.
__kernel GROUP_SIZE(SIDE, SIDE) void denoise_naive(__global uint* restrict to, PICTURE picture, uint width,
                                                   uint height, float decay, uint first_band) {
  const int x = get_global_id(0);
  const int y = first_band * SIDE + get_global_id(1);
  if (x >= (int)width || y >= (int)height) return;

  float4 sum = SPLAT(float4, 0);
  float weights = 0;
  for (int dy = -WINDOW / 2; dy <= WINDOW / 2; ++dy) {
    for (int dx = -WINDOW / 2; dx <= WINDOW / 2; ++dx) {
      float distance = 0;
#pragma unroll 1
      for (int j = -PATCH / 2; j <= PATCH / 2; ++j) {
        for (int i = -PATCH / 2; i <= PATCH / 2; ++i) {
          const float4 d = FETCH(x + i, y + j) - FETCH(x + dx + i, y + dy + j);
          distance = mad(d.x, d.x, mad(d.y, d.y, mad(d.z, d.z, distance)));
        }
      }
      const float weight = exp2(decay * distance);
      sum = mad(SPLAT(float4, weight), FETCH(x + dx, y + dy), sum);
      weights += weight;
    }
  }
  sum = sum / weights;
  sum.w = FETCH(x, y).w;
  to[y * width + x] = pack(sum);
}
