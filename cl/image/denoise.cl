// Non-local means (Buades, Coll and Morel, 2005). For one offset in the window, the patches of neighbouring
// pixels overlap, so their distances are a separable box filter of one plane of squared differences. A
// work-item keeps a running sum down a piece of one column, and gets the sums of the columns beside it
// through local memory. They are whole numbers below 2^24, and so exact.
//
// PATCH, WINDOW  sides of the patch that is compared, and of the window that is searched
// COLUMNS        work-items along x. The outer PATCH - 1 of them only supply sums
// BANDS          work-items along y
// ROWS           pixels that one item makes

#include "image/pixels.h"
#include "shared/sub_group.h"

#define SPAN (ROWS + PATCH - 1)
#define TILE_WIDTH (COLUMNS + WINDOW - 1)
#define TILE_HEIGHT (BANDS * ROWS + PATCH - 1 + WINDOW - 1)
#define HALO (PATCH / 2 + WINDOW / 2)

// In the tile, a pixel has the exponent of 2^23 in place of its alpha. A mask then makes a float of R or G,
// which is faster than a conversion.
INLINE uint tile_word(uint pixel) { return 0x4B000000 | (pixel & 0x00FFFFFF); }

// R, G and B, each plus a constant that cancels in a difference.
INLINE float4 shifted(uint word) {
  float4 colour;
  colour.x = as_float(word & 0xFF0000FF);
  colour.y = as_float(word & 0xFF00FF00) * 0x1p-8f;
  colour.z = (float)(word >> 16);
  colour.w = 0;
  return colour;
}

// A neighbour's weight is 2 to the power of `decay` times the summed squared differences of the patches.
__kernel SUB_GROUP_SIZE GROUP_SIZE(COLUMNS, BANDS) void denoise(__global uint* restrict to, PICTURE picture,
                                                                uint width, uint height, float decay,
                                                                uint first_band) {
  __local uint tile[TILE_HEIGHT][TILE_WIDTH];
  // Double-buffered, so that one barrier for each offset is enough.
  __local float column_sums[2][BANDS * ROWS][COLUMNS];
  const uint column = get_local_id(0);
  const uint first_row = get_local_id(1) * ROWS;
  const int left = get_group_id(0) * (COLUMNS - PATCH + 1);
  const int top = (first_band + get_group_id(1)) * BANDS * ROWS;

  for (uint i = get_local_id(1) * COLUMNS + column; i < TILE_HEIGHT * TILE_WIDTH; i += COLUMNS * BANDS) {
    const int x = i % TILE_WIDTH, y = i / TILE_WIDTH;
    tile[y][x] = tile_word(picture[index_of(left + x - HALO, top + y - HALO, width, height)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float4 own[SPAN];
  FOR(i, SPAN) own[i] = shifted(tile[first_row + i + WINDOW / 2][column + WINDOW / 2]);
  // The weighted differences from the item's own pixels; w sums the weights.
  float4 sums[ROWS];
  FOR(i, ROWS) sums[i] = SPLAT(float4, 0);
  const uint first_column = clamp((int)column - PATCH / 2, 0, COLUMNS - PATCH);

#pragma unroll 1
  for (uint offset = 0; offset < WINDOW * WINDOW; ++offset) {
    float4 differences[SPAN];
    float squares[SPAN];
    float running = 0;
    FOR(i, SPAN) {
      const float4 d = shifted(tile[first_row + i + offset / WINDOW][column + offset % WINDOW]) - own[i];
      differences[i] = d;
      squares[i] = mad(d.x, d.x, mad(d.y, d.y, d.z * d.z));
      running += squares[i];
      if (i >= PATCH - 1) {
        column_sums[offset % 2][first_row + i - (PATCH - 1)][column] = running;
        running -= squares[i - (PATCH - 1)];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Four weights at a time, since a CPU runtime takes little longer for them than for one.
    FOR(quad, (ROWS + 3) / 4) {
      LANES_OF(float, 4) weights;
      FOR(lane, 4) {
        const LOCAL float* beside =
            &column_sums[offset % 2][first_row + min(4 * quad + lane, ROWS - 1u)][first_column];
        float distance = beside[0];
        FOR(j, PATCH - 1) distance += beside[j + 1];
        weights.lane[lane] = distance;
      }
      weights.all = exp2(weights.all * decay);
      FOR(lane, 4) {
        const uint i = 4 * quad + lane;
        if (i >= ROWS) continue;
        float4 d = differences[i + PATCH / 2];
        d.w = 1;
        sums[i] = mad(SPLAT(float4, weights.lane[lane]), d, sums[i]);
      }
    }
  }

  const uint x = left + first_column;
  if (first_column + PATCH / 2 != column || x >= width) return;
  FOR(i, ROWS) {
    float4 change = sums[i] / sums[i].w;
    change.w = 0;
    const uint y = top + first_row + i;
    if (y < height) to[y * width + x] = pack(unpack(picture[y * width + x]) + change);
  }
}
